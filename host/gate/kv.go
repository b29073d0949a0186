package gate

import (
	"context"

	"cellarer/host/kv"
	"cellarer/sdk/abi"
)

// KVOperations offers each plugin its space in the caller's database.
func KVOperations(store *kv.Store) []Operation {
	return []Operation{
		kvOperation(abi.OpKVGet, false, store.Get),
		kvOperation(abi.OpKVList, false, store.List),
		kvOperation(abi.OpKVSet, true, store.Set),
		kvOperation(abi.OpKVDelete, true, store.Delete),
	}
}

func kvOperation[In, Out any](name string, writes bool, run func(context.Context, kv.Space, In) (Out, error)) Operation {
	return Typed(name, abi.KV, func(ctx context.Context, call *Call, in *In) (out Out, err error) {
		if writes {
			if err := call.mayChange("`" + name + "`"); err != nil {
				return out, err
			}
		}
		return run(ctx, kv.Space{Database: call.Caller.Database, Plugin: call.Plugin}, *in)
	})
}

// mayChange guards the writes of those capabilities that both read and write.
func (c *Call) mayChange(what string) error {
	switch {
	case c.ReadOnly:
		return abi.Errorf(abi.CodeForbidden, "`%s` is read-only, so it may not use %s", c.Tool, what)
	case !Permits(c.Caller, abi.DataWrite):
		return abi.Errorf(abi.CodeForbidden, "`%s` uses %s, which needs the scope `write`", c.Tool, what).WithHint("use a token that has it")
	}
	return nil
}

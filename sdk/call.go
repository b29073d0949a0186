package sdk

import (
	"errors"

	"cellarer/sdk/abi"
	"cellarer/sdk/guest"
	"cellarer/sdk/internal/codec"
)

// Call is one run of a tool, a resource or a prompt, and its way to the gate.
type Call struct {
	// refusal is the gate's latest error. If it is returned as it is, the host
	// gets its handle back, and with it the details that a module is not shown.
	refusal       error
	refusalHandle abi.Handle
}

// Do runs an operation of the gate. args is a [Value], nil, or anything that
// [Marshal] writes as an object. A refusal is an *abi.Error.
func (c *Call) Do(operation string, args any) (Value, error) {
	given, passed := args.(Value)
	if !passed && args != nil {
		data, err := codec.Marshal(args)
		if err != nil {
			return Value{}, err
		}
		given.handle = guest.Create(data)
		defer guest.Drop(given.handle)
	}
	answer := guest.Call(operation, given.handle)
	if answer >= 0 {
		return Value{answer}, nil
	}
	refusal := fromHost[abi.Error](answer)
	c.refusal, c.refusalHandle = &refusal, answer
	return Value{}, c.refusal
}

// Ask runs an operation of the gate, and decodes its answer.
func Ask[T any](c *Call, operation string, args any) (T, error) {
	var result T
	answer, err := c.Do(operation, args)
	if err != nil {
		return result, err
	}
	defer guest.Drop(answer.handle)
	err = answer.Decode(&result)
	return result, err
}

// Caller returns who the call works for.
func (*Call) Caller() abi.Caller { return fromHost[abi.Caller](abi.HandleCaller) }

// Setting returns the value that a setting has in the caller's database.
func (*Call) Setting(name string) string {
	return fromHost[map[string]string](abi.HandleSettings)[name]
}

// Answers returns the client's reply to [NeedInput].
func (*Call) Answers() abi.Answers { return fromHost[abi.Answers](abi.HandleAnswers) }

// Progress tells a client that listens how far the call has come. Total is
// zero if it is not known.
func (*Call) Progress(done, total float64, message string) { guest.Progress(done, total, message) }

// Attach adds content to the result, beside what the tool returns.
func (*Call) Attach(contents ...abi.Content) {
	for i := range contents {
		handle := toHost(&contents[i])
		guest.Attach(handle)
		guest.Drop(handle)
	}
}

// NeedInput returns an error that ends the call with questions for the client.
// It calls again once it has the [Call.Answers].
func NeedInput(questions abi.Questions) error { return &inputError{questions} }

type inputError struct{ questions abi.Questions }

func (*inputError) Error() string { return "the client's input is needed" }

// respond hands the host what a handler returned.
func (c *Call) respond(result any, err error) abi.Handle {
	if err != nil {
		return c.fail(err)
	}
	switch result := result.(type) {
	case nil:
		return abi.HandleNone
	case Value:
		return result.handle
	case Contents:
		c.Attach(result...)
		return abi.HandleNone
	}
	data, err := codec.MarshalResult(result)
	if err != nil {
		return c.fail(err)
	}
	return guest.Create(data)
}

func (c *Call) fail(err error) abi.Handle {
	if input, ok := errors.AsType[*inputError](err); ok {
		guest.Ask(toHost(&input.questions))
		return abi.HandleNone
	}
	failure, ok := errors.AsType[*abi.Error](err)
	if !ok {
		return -toHost(&abi.Error{Code: abi.CodePlugin, Message: err.Error()})
	}
	if wrapped := err.Error() != failure.Error(); wrapped {
		whole := *failure
		whole.Message, whole.Hint = err.Error(), ""
		return -toHost(&whole)
	}
	if errors.Is(err, c.refusal) && unchanged(failure, c.refusalHandle) {
		return c.refusalHandle
	}
	return -toHost(failure)
}

// unchanged reports whether the plugin has left an error as the host worded it.
func unchanged(failure *abi.Error, handle abi.Handle) bool {
	original := fromHost[abi.Error](handle)
	return failure.Code == original.Code && failure.Error() == original.Error()
}

// fromHost decodes what the host wrote by the contract, which cannot fail.
func fromHost[T any](handle abi.Handle) T {
	var value T
	if err := codec.Unmarshal(guest.Read(handle), &value); err != nil {
		panic(err)
	}
	return value
}

// toHost encodes a value of the contract, which fails only by holding raw JSON
// that is invalid: a mistake in the plugin's code.
func toHost(value any) abi.Handle {
	data, err := codec.Marshal(value)
	if err != nil {
		panic(err)
	}
	return guest.Create(data)
}

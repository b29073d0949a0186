package sdk

import "cellarer/sdk/abi"

// prepareOperations prepares the types of the contract.
func prepareOperations() {
	Prepare[abi.Error]()
	Prepare[abi.Caller]()
	Prepare[*abi.Content]()
	Prepare[map[string]string]()
	Prepare[map[string]any]()
	Prepare[abi.Search]()
	Prepare[abi.Get]()
	Prepare[abi.Aggregate]()
	Prepare[abi.Write]()
	Prepare[abi.Written]()
	Prepare[abi.HTTPRequest]()
	Prepare[abi.HTTPResponse]()
	Prepare[abi.KVKey]()
	Prepare[abi.KVSet]()
	Prepare[abi.KVEntry]()
}

// HTTP sends a request to one of the hosts in the plugin's "http" capability.
// An answer of any status is not an error.
func (c *Call) HTTP(request abi.HTTPRequest) (abi.HTTPResponse, error) {
	return Ask[abi.HTTPResponse](c, abi.OpHTTPRequest, request)
}

// Load reads a key of the plugin's store into what a pointer points at, and
// reports whether it was there.
func (c *Call) Load(key string, into any) (bool, error) {
	entry, err := Ask[abi.KVEntry](c, abi.OpKVGet, abi.KVKey{Key: key})
	if err != nil || !entry.Found {
		return false, err
	}
	return true, Unmarshal(entry.Value, into)
}

// Store keeps a value under a key of the plugin's store, which all the callers
// of one database share. [abi.KVSet] offers expiry and conditional writes.
func (c *Call) Store(key string, value any) error {
	data, err := Marshal(value)
	if err != nil {
		return err
	}
	_, err = Ask[struct{}](c, abi.OpKVSet, abi.KVSet{Key: key, Value: data})
	return err
}

// Forget removes a key from the plugin's store.
func (c *Call) Forget(key string) error {
	_, err := Ask[struct{}](c, abi.OpKVDelete, abi.KVKey{Key: key})
	return err
}

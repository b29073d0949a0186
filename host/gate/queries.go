package gate

import (
	"cellarer/host/queries"
	"cellarer/sdk/abi"
)

// QueryOperations returns run_query, which the tool's capabilities narrow as they do a search.
func QueryOperations(service *queries.Service) []Operation {
	return []Operation{data("run_query", abi.DataRead, service.Run)}
}

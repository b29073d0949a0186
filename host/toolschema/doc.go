// Package toolschema holds a tool to its JSON Schema. Compile refuses a schema
// that MCP clients would refuse, and Coerce turns arguments as clients really
// send them into arguments that the schema allows, without ever rounding a
// number.
//
// It imports only suggest and sdk/abi of this module.
package toolschema

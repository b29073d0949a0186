// Package knowledge holds the built-in tools search_docs and get_doc, which pass
// their calls on to the gate. It imports only the SDK.
package knowledge

// Package sdk is what a Go plugin imports. A typed function becomes a tool:
//
//	func init() {
//		p := sdk.New(abi.Manifest{Name: "greeter", Version: "1.0.0"})
//		sdk.AddTool(p, abi.Tool{Name: "greet", Description: "Greets someone."}, greet)
//		sdk.Serve(p)
//	}
//
//	func main() {} // never runs
//
// Every call starts from the state that init left, so a variable never carries
// anything from one call to the next.
//
// The package and all below it import only the standard library.
// docs/plugins-go.md is its manual.
package sdk

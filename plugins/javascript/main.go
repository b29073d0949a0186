// Command javascript is the module that runs JavaScript plugins: the goja
// interpreter behind the same calling convention as any other guest.
//
// The host hands it a script when it asks for the manifest, and snapshots the
// interpreter once the script has run. The `cellarer` object that scripts see
// is written in runtime.js, and declared for editors in host/authoring.
package main

import "cellarer/sdk/guest"

func init() { guest.Served = newInterpreter() }

func main() {}

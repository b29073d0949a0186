// Package faults holds only tests. They put real faults under a whole running
// host, and check that a caller gets a clear error, that nothing is lost or
// left open, and that service comes back unaided. See docs/faults.md.
//
// They look at all the goroutines and files of the process, so none is parallel.
package faults

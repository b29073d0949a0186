// Package memory provides a module's linear memory, and puts it back to a
// snapshot after each call.
//
// On Linux a snapshot is a sealed file in memory that every instance maps
// privately, and the kernel tells which pages a call wrote. Elsewhere every
// page is compared with the snapshot. It imports nothing of the project.
package memory

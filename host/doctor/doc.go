// Package doctor examines a home, its catalog and all that they refer to, and
// says what is wrong and how to mend it.
//
// It stands above the host, as the command line does.
package doctor

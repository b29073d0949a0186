// Package spelling reads numbers, dates and truth values as people in different
// countries write them. Each function reads one convention, and never guesses:
// trying several, and choosing among them, is the caller's work.
package spelling

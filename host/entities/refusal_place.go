package entities

import "regexp"

var changePlace = regexp.MustCompile(`^changes\[\d+\]: `)

// WithoutPlace takes from a refusal's message which of a call's changes it is about.
func WithoutPlace(message string) string { return changePlace.ReplaceAllString(message, "") }

package richtext

// HasPlaceholder reports whether a text has something that stands for an image.
func HasPlaceholder(text string) bool { return placeholder.MatchString(text) }

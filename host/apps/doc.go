// Package apps works out what one caller may see of a database's design: the
// navigation, and the controls of a form or a view page, in their language.
// Whatever names a hidden type or property is left out without a trace, and a
// type of which nothing has been said gets a default. It draws nothing: the
// gate offers it to the web pages.
package apps

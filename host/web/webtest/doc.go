// Package webtest tests the web pages: with plain requests ([Visit]), in
// Chromium ([Open]), and for missing translations ([Translations]). Every
// helper fails the test on an error.
//
// Chromium is found on PATH, and axe-core in the folder that
// CELLARER_TEST_NODE_MODULES names. If CELLARER_TEST_SCREENSHOTS names a
// folder, [Browser.Check] leaves pictures there.
package webtest

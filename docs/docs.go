// Package docs embeds the manual, which agents read as the collection `cellarer`.
package docs

import "embed"

// Manual holds the pages of this version.
//
//go:embed *.md
var Manual embed.FS

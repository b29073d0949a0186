package entities

import (
	"slices"

	"cellarer/sdk"
	"cellarer/sdk/abi"
)

// shownImages are the kinds of image that models take in.
var shownImages = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

func registerReadAttachment(p *sdk.Plugin) {
	sdk.AddTool(p, abi.Tool{
		Name:        "read_attachment",
		Description: "An attachment's content, by the id that get_entity lists. A long text comes in parts.",
		ReadOnly:    true, Idempotent: true, Capabilities: reading,
	}, readAttachment)
}

// readAttachment gives text in the result, and anything else as an image or a file beside it.
func readAttachment(c *sdk.Call, args abi.ReadAttachment) (abi.AttachmentContent, error) {
	read, err := sdk.Ask[abi.AttachmentContent](c, "read_attachment", args)
	switch mimeType := read.Attachment.MIMEType; {
	case err != nil || read.Text != nil:
	case slices.Contains(shownImages, mimeType):
		c.Attach(sdk.Image(mimeType, read.Content))
	default:
		c.Attach(sdk.File("cellarer://attachment/"+read.Attachment.ID, mimeType, read.Content))
	}
	read.Content = nil
	return read, err
}

package sdk

import (
	"unicode/utf8"

	"cellarer/sdk/abi"
)

// Contents is a result that is text, images, sounds or files, not JSON.
type Contents []abi.Content

// Text returns plain text or Markdown.
func Text(text string) abi.Content { return abi.Content{Type: abi.ContentText, Text: text} }

// Image returns a picture of a type such as image/png.
func Image(mimeType string, data []byte) abi.Content {
	return abi.Content{Type: abi.ContentImage, MIMEType: mimeType, Data: data}
}

// Audio returns a sound of a type such as audio/wav.
func Audio(mimeType string, data []byte) abi.Content {
	return abi.Content{Type: abi.ContentAudio, MIMEType: mimeType, Data: data}
}

// File returns a file under a URI such as file:///report.csv. If it is text
// it is sent as text, which a model can read.
func File(uri, mimeType string, data []byte) abi.Content {
	file := abi.Content{Type: abi.ContentFile, URI: uri, MIMEType: mimeType}
	if utf8.Valid(data) {
		file.Text = string(data)
	} else {
		file.Data = data
	}
	return file
}

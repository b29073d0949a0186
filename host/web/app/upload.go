package app

import (
	"encoding/base64"
	"io"
	"mime/multipart"

	"cellarer/host/model"
)

func (e *editor) upload(name string) *multipart.FileHeader {
	if e.MultipartForm == nil || len(e.MultipartForm.File[name]) == 0 {
		return nil
	}
	return e.MultipartForm.File[name][0]
}

// newFile is the value that puts a file into a property.
type newFile struct {
	Name    string `json:"name"`
	Content string `json:"content_base64"`
}

func fileValue(f *field, upload *multipart.FileHeader) (any, error) {
	content, err := base64Of(upload)
	if f.Type == model.BinaryType {
		return content, err
	}
	return newFile{upload.Filename, content}, err
}

func base64Of(upload *multipart.FileHeader) (string, error) {
	file, err := upload.Open()
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	return base64.StdEncoding.EncodeToString(content), err
}

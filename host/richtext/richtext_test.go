package richtext_test

import (
	"strings"
	"testing"

	"cellarer/host/richtext"
)

const (
	png   = "data:image/png;base64,iVBORw0KGgo="
	gif   = "data:image/gif;base64,R0lGODlh"
	small = "[[Image: png, 0 kB, removed (base64)]]"
	czech = "[[Obrázek: odstraněn (base64)]]"
)

func TestDescribe(t *testing.T) {
	line := strings.Repeat("QUJD", 19)
	for text, want := range map[string]string{
		"no image: data:text/plain;base64,QQ==":                     "no image: data:text/plain;base64,QQ==",
		"data:image/png;base64, is how one begins":                  "data:image/png;base64, is how one begins",
		`<img src="` + png + `"> and ![](` + png + `)`:              `<img src="` + small + `"> and ![](` + small + `)`,
		"DATA:IMAGE/PNG;charset=utf-8;Base64,QQ==.":                 small + ".",
		"data:image/png;base64,QUJD\nThe next paragraph":            small + "\nThe next paragraph",
		`"data:image/png;base64,` + line + "\r\n" + line + "\nQQ==": `"` + small,
		`"data:image/png;base64,` + line + "\nQUJD" + `">`:          `"` + small + `">`,
		"data:image/svg+xml;base64," + strings.Repeat(line, 1000):   "[[Image: svg+xml, 57 kB, removed (base64)]]",
	} {
		if got := richtext.Describe(text); got != want {
			t.Errorf("Describe(%.80q) = %.80q, want %q", text, got, want)
		}
	}
}

func TestRestore(t *testing.T) {
	const stored = "a " + png + " b " + gif
	for _, c := range []struct{ name, edited, stored, want, refusal string }{
		{"both spellings", "x " + small + " y " + czech + " z", stored, "x " + png + " y " + gif + " z", ""},
		{"a new image beside them", png + " " + small + " " + small, stored, png + " " + png + " " + gif, ""},
		{"all images given anew", gif + " " + gif, stored, gif + " " + gif, ""},
		{"other brackets", "[[Image: a cat]]", "", "[[Image: a cat]]", ""},
		{"one too few", small, stored, "", "1 image placeholders, but the stored text has 2"},
		{"none", "plain", stored, "", "0 image placeholders"},
		{"nothing stored", czech, "plain", "", "has 0 images"},
	} {
		got, err := richtext.Restore(c.edited, c.stored)
		if got != c.want || (err != nil) != (c.refusal != "") || err != nil && !strings.Contains(err.Message, c.refusal) {
			t.Errorf("%s: got %q, %v", c.name, got, err)
		}
	}
}

// Writing back what was read changes nothing, or is refused.
func FuzzRoundTrip(f *testing.F) {
	for _, seed := range []string{png + gif, "a:" + png + "\nQQ=", czech + png, "data:image/x;base64,=", "data:image/" + png} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, stored string) {
		restored, err := richtext.Restore(richtext.Describe(stored), stored)
		if err == nil && restored != stored || err != nil && !strings.Contains(stored, "(base64)]]") {
			t.Errorf("%q came back as %q, %v", stored, restored, err)
		}
	})
}

package plaintext_test

import (
	"fmt"
	"testing"

	"cellarer/host/plaintext"
)

func TestTextIsCutAndSplit(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{plaintext.Shorten("Žďár", 4), "Žďár"},
		{plaintext.Shorten("Žďár", 3), "Žďá…"},
		{plaintext.Shorten("", 0), ""},
		{plaintext.Clip("Žďár", 7), "Žďár"},
		{plaintext.Clip("Žďár", 3), "Ž…"},
		{fmt.Sprintf("%q", plaintext.Split(" a b,\r\n,c;d ", ",\n")), `["a b" "c;d"]`},
		{fmt.Sprintf("%#v", plaintext.Split(" ", ",")), "[]string{}"},
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}

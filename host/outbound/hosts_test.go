package outbound

import (
	"net/netip"
	"net/url"
	"strings"
	"testing"
)

func TestHostsAdmit(t *testing.T) {
	hosts := Hosts{"API.example.com", "*.example.org", "example.net:443", "[::1]:8080"}
	for target, want := range map[string]bool{
		"https://api.example.com/x":       true,
		"http://Api.Example.com:81":       true,
		"https://a.b.example.org":         true,
		"https://example.net":             true,
		"http://[::1]:8080":               true,
		"http://[::1]":                    false,
		"http://example.net":              false,
		"https://example.org":             false,
		"https://notexample.org":          false,
		"https://api.example.com.example": false,
		"https://x.api.example.com":       false,
		"https://[::2%25.example.org]":    false,
	} {
		parsed, err := url.Parse(target)
		if err != nil || hosts.Admit(parsed) != want {
			t.Errorf("Admit(%s) is not %t (%v)", target, want, err)
		}
	}
	for pattern, want := range map[string]bool{
		"api.example.com:80": true, "*.a.example.org": true, "*.example.org": true, "example.net": false, "*.example.com": false,
	} {
		if hosts.Covers(pattern) != want {
			t.Errorf("Covers(%s) is not %t", pattern, want)
		}
	}
}

func TestHostsCheck(t *testing.T) {
	if err := (Hosts{"localhost", "Example.com:80", "*.example.com", "10.0.0.1", "[::1]:80"}).Check(); err != nil {
		t.Error(err)
	}
	for _, bad := range []string{"", "*", "*.com", "a.*.com", "https://example.com", "example.com/x", "u@example.com", "example.com:x", "a b"} {
		if (Hosts{bad}).Check() == nil {
			t.Errorf("%q passes", bad)
		}
	}
}

func TestWhichAddressesArePublic(t *testing.T) {
	for want, list := range map[bool]string{
		true: "93.184.215.14 ::ffff:93.184.215.14 64:ff9b::5db8:d70e 2606:2800:21f::1",
		false: "0.0.0.0 0.1.2.3 127.0.0.2 10.1.1.1 172.16.0.1 192.168.0.1 169.254.1.1 100.64.0.1 198.18.0.1 224.0.0.1 255.255.255.255 " +
			":: ::1 ::10.0.0.1 ::ffff:127.0.0.1 fe80::1%eth0 fd00::1 fec0::1 ff02::1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1:: 2001::1",
	} {
		for text := range strings.FieldsSeq(list) {
			if public(netip.MustParseAddr(text)) != want {
				t.Errorf("public(%s) is not %t", text, want)
			}
		}
	}
}

package page

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/BurntSushi/toml"
)

//go:embed templates assets messages.toml
var kitFiles embed.FS

// Kit is the bundle of the layout and the stylesheet, which every site has.
var Kit = NewBundle("kit", kitFiles, nil)

// Bundle is what a package of pages embeds, each part being optional:
//
//	templates/*.html   one set of templates, named by file
//	messages.toml      its texts, by their English wording: see [Message]
//	assets/            files served as they are. Each .css and .js directly in it
//	                   is linked from every page that the bundle has a part in.
//
// Nothing is read before it is needed, so that a command starts quickly.
type Bundle struct {
	name     string
	files    fs.FS
	funcs    template.FuncMap
	assets   func() *assets
	messages func() (map[string]Message, error)
}

// NewBundle returns a bundle whose templates may use funcs, beside the kit's
// own. The name is unique in a site.
func NewBundle(name string, files fs.FS, funcs template.FuncMap) *Bundle {
	b := &Bundle{name: name, files: files, funcs: funcs}
	b.assets, b.messages = sync.OnceValue(b.readAssets), sync.OnceValues(b.readMessages)
	return b
}

// Messages returns the bundle's messages by their key. The map is shared.
func (b *Bundle) Messages() (map[string]Message, error) { return b.messages() }

func (b *Bundle) readMessages() (messages map[string]Message, err error) {
	if _, absent := fs.Stat(b.files, "messages.toml"); absent == nil {
		_, err = toml.DecodeFS(b.files, "messages.toml", &messages)
	}
	return messages, err
}

// assets share one hash, so that a module can import another by its plain name.
type assets struct {
	hash            string
	content         map[string][]byte
	styles, scripts []string
}

func (b *Bundle) readAssets() *assets {
	a, hash := &assets{content: map[string][]byte{}}, sha256.New()
	// Embedded files cannot fail to be read, and the folder may be absent.
	_ = fs.WalkDir(b.files, "assets", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name := strings.TrimPrefix(file, "assets/")
		a.content[name], err = fs.ReadFile(b.files, file)
		fmt.Fprintf(hash, "%q %q", name, a.content[name])
		switch ext := path.Ext(name); {
		case strings.Contains(name, "/"):
		case ext == ".css":
			a.styles = append(a.styles, name)
		case ext == ".js":
			a.scripts = append(a.scripts, name)
		}
		return err
	})
	a.hash = hex.EncodeToString(hash.Sum(nil)[:6])
	return a
}

func (b *Bundle) assetPath(name string) string {
	return "/_assets/" + b.name + "/" + b.assets().hash + "/" + name
}

// assetTypes do not come from package mime, which trusts the machine's settings.
var assetTypes = map[string]string{".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml"}

func (s *Site) serveAsset(r *Request) error {
	bundle, name := s.bundles[r.Var("bundle")], r.Var("name")
	if bundle == nil || bundle.assets().content[name] == nil {
		return ErrNotFound
	}
	// During an upgrade, a page from one node may ask another for a version that
	// it lacks. It gets this one, which must not be kept under that name.
	if r.Var("hash") == bundle.assets().hash {
		r.W.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	if kind := assetTypes[path.Ext(name)]; kind != "" {
		r.W.Header().Set("Content-Type", kind)
	}
	http.ServeContent(r.W, r.Request, name, time.Time{}, bytes.NewReader(bundle.assets().content[name]))
	return nil
}

package certificate

import (
	"crypto/tls"
	"sync"
	"time"
)

// rereadAfter is how soon a renewed certificate is in use. Reading, unlike a
// look at the files' times, also sees a link that has been pointed elsewhere.
const rereadAfter = 10 * time.Second

// files is a certificate on the disk.
type files struct {
	opts Options

	mu      sync.Mutex
	current *tls.Certificate
	readAt  time.Time
}

func (f *files) read() error {
	f.readAt = f.opts.Now()
	pair, err := tls.LoadX509KeyPair(f.opts.CertFile, f.opts.KeyFile)
	if err == nil {
		f.current = &pair
	}
	return err
}

// get keeps the last good pair, as a renewal writes the two files one after the other.
func (f *files) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.opts.Now().Sub(f.readAt) >= rereadAfter {
		if err := f.read(); err != nil {
			f.opts.Logger.Warn("the certificate's files cannot be used, so the last good one stays", "error", err)
		}
	}
	return f.current, nil
}

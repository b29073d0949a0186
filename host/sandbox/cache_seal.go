package sandbox

import (
	"bytes"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// wazero checks the machine code in a compiled file, but not the table that
// says where each function begins. So each such file has a seal: a checksum of
// all of it, in a file beside it.

const sealSuffix = ".crc"

// compiled returns the files in wazero's folders, but for those that it is still writing.
func (e entry) compiled() (files []string) {
	folders, _ := os.ReadDir(string(e))
	for _, folder := range folders {
		inside, _ := os.ReadDir(filepath.Join(string(e), folder.Name()))
		for _, file := range inside {
			if !strings.Contains(file.Name(), ".") {
				files = append(files, filepath.Join(string(e), folder.Name(), file.Name()))
			}
		}
	}
	return files
}

// dropUnsealed removes the compiled files that do not match their seals. It
// reports whether none of them is left.
func (e entry) dropUnsealed() bool {
	for _, file := range e.compiled() {
		seal, _ := os.ReadFile(file + sealSuffix)
		if sum, err := checksum(file); err == nil && bytes.Equal(sum, seal) {
			continue
		}
		if os.RemoveAll(file) != nil || os.RemoveAll(file+sealSuffix) != nil {
			return false
		}
	}
	return true
}

// seal seals the files that have just been compiled. One that it fails to is compiled again.
func (e entry) seal() {
	for _, file := range e.compiled() {
		if _, err := os.Stat(file + sealSuffix); err == nil {
			continue
		}
		if sum, err := checksum(file); err == nil {
			_ = os.WriteFile(file+sealSuffix, sum, 0o600)
		}
	}
}

func checksum(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	sum := crc32.NewIEEE()
	_, err = io.Copy(sum, file)
	return sum.Sum(nil), err
}

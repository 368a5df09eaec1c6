// Package source finds the files that EXFOR comes in: a folder, a file,
// standard input, a download or a git repository. It unpacks archives as
// streams, so a member's name never reaches the file system.
package source

import (
	"context"
	"errors"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Default is the IAEA's master copy of EXFOR, one file per entry.
const Default = "https://github.com/IAEA-NDS/exfor_master"

// ErrUnreachable marks a server or repository that could not be read.
var ErrUnreachable = errors.New("can't be fetched")

// A Source is a set of files as they stand at one moment. Close it after use.
type Source struct {
	Version string // a commit or a download's checksum; empty for other files
	Fixed   bool   // the user pinned a commit or tag, and not a branch, which moves
	Files   []File

	close func() error
}

// Close frees the download or the git process behind the files.
func (s *Source) Close() error {
	if s.close == nil {
		return nil
	}
	return s.close()
}

// A File is EXFOR text, an archive, or something else that lies beside them.
type File struct {
	Name string
	// Stamp differs whenever the content does. It is empty where only reading can tell.
	Stamp string

	named bool // by the user, so it can't be a stray
	open  func() (io.ReadCloser, error)
}

// Options hold what some kinds of source need.
type Options struct {
	Pin    string            // a git tag, branch or commit; empty for the newest
	Clones string            // the folder that keeps git repositories between runs
	Stamps map[string]string // by file name, from the last time; an unchanged download is not repeated
	Avoid  []string          // absolute paths that a folder's listing leaves out
	Stdin  io.Reader         // what "-" reads
}

// Open lists the files at a location, which is a path, a URL or "-".
func Open(ctx context.Context, location string, options Options) (*Source, error) {
	switch {
	case isGit(location, options.Pin != ""):
		return openGit(ctx, location, options)
	case options.Pin != "":
		return nil, errors.New(Name(location) + " is not a git repository, so it can't be pinned")
	case isHTTP(location):
		return download(ctx, location, options.Stamps[Name(location)])
	case location == "-" && options.Stdin != nil:
		open := func() (io.ReadCloser, error) { return io.NopCloser(options.Stdin), nil }
		return &Source{Files: []File{{Name: Name(location), named: true, open: open}}}, nil
	}
	return openLocal(ctx, Name(location), options.Avoid)
}

// Name identifies a location from any working folder. It leaves out a URL's
// user, password and query, since it is stored, logged and published.
func Name(location string) string {
	switch {
	case location == "-":
		return "standard input"
	case strings.Contains(location, "://"):
		return strings.TrimSuffix(secrets.ReplaceAllString(location, "$1"), "/")
	case scpAddress.MatchString(location):
		return location
	}
	if absolute, err := filepath.Abs(location); err == nil {
		return absolute
	}
	return location
}

var (
	secrets    = regexp.MustCompile(`(://)[^/\s]*@|\?\S*`)
	scpAddress = regexp.MustCompile(`^\w[\w.-]*@[\w.-]+:`)
)

func isHTTP(location string) bool {
	return strings.HasPrefix(location, "http://") || strings.HasPrefix(location, "https://")
}

// isGit takes a web address for a repository unless it has a query or ends in a
// file's extension. A local working copy is read as it stands, unless it is pinned.
func isGit(location string, pinned bool) bool {
	if address, err := url.Parse(location); err == nil && isHTTP(location) {
		return address.RawQuery == "" && slices.Contains([]string{"", ".git"}, path.Ext(strings.TrimSuffix(address.Path, "/")))
	}
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(location, name))
		return err == nil
	}
	return strings.Contains(location, "://") || scpAddress.MatchString(location) ||
		has("HEAD") && has("objects") || pinned && has(".git")
}

// ignored reports the paths that are never read from a folder or archive:
// hidden ones, prose that may quote an entry, and editors' and downloaders' leftovers.
func ignored(name string) bool {
	name = "/" + name
	return strings.Contains(name, "/.") || strings.Contains(name, "/__MACOSX/") || strings.HasSuffix(name, "~") ||
		slices.Contains([]string{".md", ".bak", ".orig", ".rej", ".swp", ".tmp", ".part"}, strings.ToLower(path.Ext(name)))
}

var entryFileName = regexp.MustCompile(`(?i)^(.*\.x4|[0-9a-z][0-9]{4}\.txt)(\.gz|\.zst)?$`)

// promisesEXFOR reports whether a file is named like an entry.
func promisesEXFOR(name string) bool { return entryFileName.MatchString(path.Base(name)) }

package source

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// A lister walks a folder, following links.
type lister struct {
	avoid   []string
	visited map[string]bool // folders, by device and inode
	files   []File
}

func openLocal(ctx context.Context, root string, avoid []string) (*Source, error) {
	var stat unix.Stat_t
	if err := unix.Stat(root, &stat); err != nil {
		return nil, fmt.Errorf("%s: %w", root, err)
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		file := localFile(root, &stat)
		file.named = true
		return &Source{Files: []File{file}}, nil
	}
	l := &lister{avoid: avoid, visited: map[string]bool{}}
	if err := l.folder(ctx, root, &stat); err != nil {
		return nil, err
	}
	return &Source{Files: l.files}, nil
}

func (l *lister) folder(ctx context.Context, path string, stat *unix.Stat_t) error {
	identity := fmt.Sprint(stat.Dev, stat.Ino)
	if l.visited[identity] {
		return nil
	}
	l.visited[identity] = true
	children, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	for _, child := range children {
		if err := l.child(ctx, filepath.Join(path, child.Name()), child); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (l *lister) child(ctx context.Context, path string, child fs.DirEntry) error {
	if ignored(child.Name()) || slices.Contains(l.avoid, path) {
		return nil
	}
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFDIR:
		return l.folder(ctx, path, &stat)
	case unix.S_IFREG:
		l.files = append(l.files, localFile(path, &stat))
	}
	return nil
}

// localFile stamps a file with its inode's change time, which, unlike the
// modification time, no copying tool can set back.
func localFile(path string, stat *unix.Stat_t) File {
	file := File{Name: path, open: func() (io.ReadCloser, error) { return os.Open(path) }}
	if stat.Mode&unix.S_IFMT == unix.S_IFREG && settled(time.Unix(stat.Ctim.Unix()), time.Now()) {
		file.Stamp = fmt.Sprint(stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano(), stat.Ino)
	}
	return file
}

// settled reports whether the file system's clock has ticked since a change.
// Until it has, the file could change again and keep its time.
func settled(changed, now time.Time) bool {
	tick := 50 * time.Millisecond
	if changed.Nanosecond() == 0 {
		tick = 2 * time.Second // on the file systems that count whole seconds
	}
	return now.Sub(changed) > tick
}

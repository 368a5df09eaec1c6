//go:build !linux

package release

import "golang.org/x/sys/unix"

// flush gets everything onto the disk, since only Linux can flush one file system.
func flush(string) error { return unix.Sync() }

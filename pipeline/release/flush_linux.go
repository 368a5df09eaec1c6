package release

import (
	"os"

	"golang.org/x/sys/unix"
)

// flush gets everything under dir onto the disk, in one call for all its files.
func flush(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	return os.NewSyscallError("syncfs", unix.Syncfs(int(folder.Fd())))
}

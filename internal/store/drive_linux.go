package store

import (
	"slices"

	"golang.org/x/sys/unix"
)

func isRemote(dir string) bool {
	var fs unix.Statfs_t
	remote := []int64{
		unix.NFS_SUPER_MAGIC,
		unix.SMB_SUPER_MAGIC,
		unix.SMB2_SUPER_MAGIC,
		unix.CIFS_SUPER_MAGIC,
		unix.AFS_SUPER_MAGIC,
	}
	return unix.Statfs(dir, &fs) == nil && slices.Contains(remote, int64(uint32(fs.Type)))
}

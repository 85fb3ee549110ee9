package store

import (
	"errors"
	"io/fs"
)

// guardFiles tell other programs to leave the store alone. People commit and upload the whole folder of a copy,
// and the store holds what they do not mean to publish: pruned pages, POST bodies and local paths.
var guardFiles = map[string]string{
	".gitignore": "# This folder is private. The copy opens without it.\n*\n",
	".htaccess": `# This folder is private. The copy opens without it.
<IfModule mod_authz_core.c>
Require all denied
</IfModule>
<IfModule !mod_authz_core.c>
Order allow,deny
Deny from all
</IfModule>
`,
}

// keepPrivate hides the store from git, from Apache and from other users.
// A guard file that is there already stays, since the user may have changed it on purpose.
func (s *Store) keepPrivate() error {
	for name, content := range guardFiles {
		_, err := s.root.Lstat(Folder + "/" + name)
		if errors.Is(err, fs.ErrNotExist) {
			err = s.writeWhole(Folder+"/"+name, content)
		}
		if err != nil {
			return err
		}
	}
	info, err := s.root.Stat(Folder)
	if err != nil {
		return err
	}
	// This fails on a disk without owners, such as FAT, and in another user's folder. The run goes on there.
	_ = s.root.Chmod(Folder, info.Mode()&^0o077)
	return nil
}

// writeWhole makes a small file, which a kill cannot leave half written.
func (s *Store) writeWhole(name, content string) error {
	const temp = Scratch + "/whole"
	if err := s.root.WriteFile(temp, []byte(content), 0o666); err != nil {
		return err
	}
	return s.root.Rename(temp, name)
}

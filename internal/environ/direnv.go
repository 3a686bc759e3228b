package environ

import "path/filepath"

// NearestEnvrc gives the file that direnv loads in a directory, or "" if there is none.
func NearestEnvrc(dir string) string {
	for ; !exists(filepath.Join(dir, ".envrc")); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return filepath.Join(dir, ".envrc")
}

package environ

// ReadVariables returns what a variable file sets, for a caller with those variables.
func ReadVariables(path string, vars []string) (map[string]string, error) {
	assignments, err := readVariableFile(path)
	set := map[string]string{}
	lookup := func(name string) (string, bool) {
		if value, ok := set[name]; ok {
			return value, true
		}
		return variables(vars).lookup(name)
	}
	for _, assigned := range assignments {
		if !shellOwned(assigned.name) {
			set[assigned.name] = assigned.value(lookup)
		}
	}
	return set, err
}

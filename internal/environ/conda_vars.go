package environ

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

const (
	condaVarsDir = "/etc/conda/env_vars.d"
	condaState   = "/" + condaMarker + "/state"
	// condaUnset is the value that `conda env config vars unset` leaves.
	condaUnset = "***unset***"
)

// condaValue is a variable's value as conda exports it. The variables of an environment.yml keep
// their YAML types in the state file, so it may be a number or a truth value there.
type condaValue string

func (c *condaValue) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		return json.Unmarshal(data, (*string)(c))
	case 't':
		*c = "True"
	case 'f':
		*c = "False"
	case 'n':
		*c = condaUnset
	default:
		*c = condaValue(data)
	}
	return nil
}

// condaVars gives the variables that packages declare, then those of `conda env config vars`.
// conda and mamba both put their names in upper case.
func condaVars(prefix string) ([]Var, error) {
	values := map[string]condaValue{}
	add := func(declared map[string]condaValue) {
		for _, name := range slices.Sorted(maps.Keys(declared)) {
			values[strings.ToUpper(name)] = declared[name]
		}
	}
	for _, file := range filesIn(prefix+condaVarsDir, ".json") {
		declared, err := readJSON[map[string]condaValue](file)
		if err != nil {
			return nil, err
		}
		add(declared)
	}
	state, err := readJSON[struct {
		Vars map[string]condaValue `json:"env_vars"`
	}](prefix + condaState)
	if err != nil {
		return nil, err
	}
	add(state.Vars)
	var vars []Var
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if value := string(values[name]); ValidName(name) && value != condaUnset && !strings.ContainsRune(value, 0) {
			vars = append(vars, Var{name, value})
		}
	}
	return vars, nil
}

package command

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/fault"
	"berth/keymap"
)

func TestEveryActionHasAFunctionHelpAndANameOfItsOwn(t *testing.T) {
	for _, a := range Actions() {
		assert.NotNil(t, a.Run, "%s has no function", a)
		assert.Regexp(t, `^[a-z]+(-[a-z0-9]+)*$`, a.Name)
		assert.Same(t, a, Lookup(a.Name), "%s is there twice", a)
		assert.NotEmpty(t, a.Help, a)
		assert.Contains(t, sections, a.Section, a)
		for _, p := range a.Params {
			assert.NotEmpty(t, p.Help, "%s %s", a, p)
			assert.NotNil(t, p.check, "%s %s is not from declare", a, p)
		}
	}
	assert.Len(t, declared(), len(Actions()), "an action is declared twice")
}

func TestNoDefaultKeyIsBoundTwice(t *testing.T) {
	released, entries := keymap.Default().Entries(), Entries(DefaultKeys())
	require.Len(t, entries, len(Actions()))
	assert.Subset(t, entries, released)
	for i, a := range Actions() {
		if a.ID == 0 {
			assert.Len(t, entries[i].Prefixed, len(strings.Fields(a.Keys)), a)
		}
	}
}

func TestArgumentsAreReadAsInAShellWithoutExpansion(t *testing.T) {
	for line, want := range map[string]map[string]string{
		`zoom`:                                   {},
		`  resize-left   10 `:                    {"cells": "10"},
		`rename-tab "my $HOME; *" --target=w2`:   {"name": "my $HOME; *", "target": "w2"},
		`rename-tab ''`:                          {"name": ""},
		`rename-tab -- -x`:                       {"name": "-x"},
		`focus main:2`:                           {"target": "main:2"},
		`split-down --before --size 30% --cwd /`: {"before": "true", "size": "30%", "cwd": "/"},
	} {
		invocation, err := Parse(line)
		require.NoError(t, err, line)
		assert.Equal(t, want, invocation.Args, line)
	}
}

func TestBadArgumentsNameTheirCause(t *testing.T) {
	for line, want := range map[string]string{
		``:                        `no action ""`,
		`zom`:                     `no action "zom"`,
		`zoom 2`:                  `does not expect the argument "2"`,
		`zoom --size 2`:           `unknown flag: --size`,
		`zoom --target ''`:        `--target: the value is empty`,
		`focus t1 --target t2`:    `given twice`,
		`resize-up 0`:             `CELLS: "0" is not a number of cells`,
		`split-right --size 100%`: `--size: "100%" is neither`,
		`split-right --size`:      `needs an argument`,
		`rename-tab "a`:           `unterminated`,
		"rename-tab 'a\x1b[2J'":   `control character`,
	} {
		_, err := Parse(line)
		require.ErrorContains(t, err, want, line)
		assert.True(t, fault.Is(err, fault.Usage), line)
	}
}

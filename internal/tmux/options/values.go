package options

import (
	"maps"
	"slices"
	"strings"

	"berth/internal/store"
)

// A Value is what an option was set to: a text, or a list's entries by index.
type Value struct {
	Text    store.Text         `json:"text,omitzero"`
	Entries map[int]store.Text `json:"entries,omitempty"`
}

// Indexes returns those of the entries, in order.
func (v Value) Indexes() []int { return slices.Sorted(maps.Keys(v.Entries)) }

// List returns the entries in order.
func (v Value) List() (entries []string) {
	for _, i := range v.Indexes() {
		entries = append(entries, string(v.Entries[i]))
	}
	return entries
}

// With returns a copy that has an entry at an index or, for NoIndex, at the first that is free.
func (v Value) With(index int, entry string) Value {
	for free := 0; index == NoIndex; free++ {
		if _, used := v.Entries[free]; !used {
			index = free
		}
	}
	entries := map[int]store.Text{}
	maps.Copy(entries, v.Entries)
	entries[index] = store.Text(entry)
	return Value{Entries: entries}
}

// Extended returns a value with text added: to its text, or as a list's new entries.
func (o Option) Extended(v Value, text string) Value {
	switch o.Kind {
	case Hook:
		return v.With(NoIndex, text)
	case List:
		for entry := range strings.SplitSeq(text, ",") {
			if entry != "" {
				v = v.With(NoIndex, entry)
			}
		}
		return v
	default:
		if strings.HasSuffix(o.Name, "-style") && v.Text != "" && !o.IsUsers() {
			text = "," + text
		}
		return Value{Text: v.Text + store.Text(text)}
	}
}

// Values are the options that were set on one thing, by name.
type Values map[string]Value

// Put sets an option, and makes the map if there is none.
func (v *Values) Put(name string, value Value) {
	if *v == nil {
		*v = Values{}
	}
	(*v)[name] = value
}

// A Chain is the Values that apply to something, the nearest first. Any may be nil.
type Chain []Values

// Get returns the nearest value of an option, or else its default. Only a user's own may have none.
func (c Chain) Get(o Option) (_ Value, found bool) {
	for _, values := range c {
		if value, set := values[o.Name]; set {
			return value, true
		}
	}
	if o.Default == "" {
		return Value{}, !o.IsUsers()
	}
	return o.Extended(Value{}, o.Default), true
}

package environ

// Follow answers a query for a terminal that is opened from another, to which auto gave env in the
// directory from. Within that project it gets the same, and elsewhere what auto finds there. The
// query's Spec is ignored.
func (r *Resolver) Follow(env Env, from string, q Query) (Resolved, error) {
	dir, err := q.directory()
	if err != nil {
		return Resolved{}, err
	}
	// Only a pin makes auto give an environment of the config. A terminal that is older than the
	// record of who chose, or a job's, may have one without.
	dirs, _ := projectDirs(from, q.Vars)
	if pin, _ := r.pinned(dirs); env.isNamed() && pin.Env.ID != env.ID || r.sameProject(from, dir, q.Vars) {
		return Resolved{Env: env, Dir: dir}, nil
	}
	// What the caller has active is no more this project's than env is.
	return r.resolveAuto(Query{CallerDir: dir, Vars: Deactivated(q.Vars)})
}

// sameProject reports whether auto stops at the same file for both directories or, if it finds
// nothing for either, whether they are in one repository or the second is inside the first.
func (r *Resolver) sameProject(from, dir string, v variables) bool {
	if from == dir {
		return true
	}
	v = Deactivated(v)
	decides := func(dir string) Candidate {
		for c := range r.candidates(Query{Vars: v}, dir) {
			if c.Problem == "" || c.err != nil {
				return c
			}
		}
		return Candidate{}
	}
	if there, here := decides(from), decides(dir); there.Source != "" || here.Source != "" {
		return there.Source == here.Source && there.Spec == here.Spec
	}
	_, there := projectDirs(from, v)
	_, here := projectDirs(dir, v)
	return there == here && (here != "" || within(dir, from))
}

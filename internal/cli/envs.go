package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"berth/internal/config"
	"berth/internal/environ"
	"berth/internal/fault"
	"berth/internal/plain"
)

func init() {
	register(command{
		use: "envs [--cwd DIR] [--use SPEC] [--json]", group: groupProjects, json: true,
		short: "Show a directory's environments, and pin one",
		long: "Show the environments found for a directory, which of them --env auto picks, and why.\n" +
			"--use pins one for the directory and the project's folders below it; --use auto removes the pin.",
		example: "berth envs\nberth envs --use .venv-3.12",
		define:  defineEnvs,
	})
}

// envsReport is the JSON of `berth envs`.
type envsReport struct {
	Cwd        string          `json:"cwd"`
	Env        string          `json:"env"`
	Kind       environ.Kind    `json:"kind"`
	Why        string          `json:"why"`
	Candidates []envsCandidate `json:"candidates"`
	// Error is set if auto fails in the directory.
	Error     string     `json:"error"`
	ErrorCode fault.Code `json:"error_code"`
}

type envsCandidate struct {
	Env     string       `json:"env"`
	Kind    environ.Kind `json:"kind"`
	Source  string       `json:"source"`
	Chosen  bool         `json:"chosen"`
	Problem string       `json:"problem"`
}

func defineEnvs(flags *pflag.FlagSet) action {
	var k keyFlags
	cwdFlag(flags, &k.dir, "the directory `DIR`")
	textFlag(flags, &k.env, "use", "pin the environment `SPEC`, or with auto remove the pin", completeEnvs)
	return func(ctx context.Context, in *invocation) error {
		key, err := k.key()
		if err != nil {
			return err
		}
		paths, err := in.paths()
		if err != nil {
			return err
		}
		conf, err := config.Load(paths.Config)
		if err != nil {
			return err
		}
		resolver := environ.NewResolver(paths.Pins(), func() map[string]environ.Definition { return conf.Envs })
		q := environ.Query{Spec: string(key.Env), Dir: string(key.Dir), CallerDir: string(key.CallerDir), Vars: os.Environ()}
		if flags.Changed("use") {
			if err := resolver.Pin(ctx, q); err != nil {
				return err
			}
		}
		survey, err := resolver.Survey(q)
		if err != nil {
			return err
		}
		if in.json {
			return printJSON(reportEnvs(survey))
		}
		return printEnvs(survey)
	}
}

func reportEnvs(survey environ.Survey) envsReport {
	report := envsReport{Cwd: survey.Dir, Env: survey.Env.ID, Kind: survey.Env.Kind, Why: survey.Why, Candidates: []envsCandidate{}}
	if failure := fault.From(survey.Err); failure != nil {
		report.Error, report.ErrorCode = failure.Message, failure.Code
	}
	for _, c := range survey.Candidates {
		report.Candidates = append(report.Candidates, envsCandidate{cmp.Or(c.Env.ID, c.Spec), c.Env.Kind, c.Source, c.Chosen, c.Problem})
	}
	return report
}

func printEnvs(survey environ.Survey) error {
	verdict := fmt.Sprintf("auto picks %s: %s", cmp.Or(tilde(survey.Env.ID), "none"), survey.Why)
	if failure := fault.From(survey.Err); failure != nil {
		verdict = "auto fails: " + failure.Message
	}
	fmt.Println(plain.Printable(verdict))
	if len(survey.Candidates) == 0 {
		return nil
	}
	fmt.Println()
	rows := [][]string{{"AUTO", "KIND", "ENVIRONMENT", "FOUND"}}
	for _, c := range survey.Candidates {
		chosen, found := "no", tilde(c.Source)
		if c.Chosen {
			chosen = "yes"
		}
		if c.Problem != "" {
			found += ": " + c.Problem
		}
		rows = append(rows, []string{chosen, string(c.Env.Kind), tilde(cmp.Or(c.Env.ID, c.Spec)), found})
	}
	return printTable(rows)
}

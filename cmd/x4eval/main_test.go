package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"x4eval": main})
}

// TestScripts runs testdata/scripts. In a script, $TESTDATA is that folder's
// parent, $SAMPLE the invented library, and $X4EVAL_DB a file of the script's
// own. "exits N ARGS" runs x4eval and wants that exit code.
func TestScripts(t *testing.T) {
	testdata, err := filepath.Abs("../../testdata")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:           filepath.Join(testdata, "scripts"),
		UpdateScripts: os.Getenv("X4EVAL_UPDATE") == "1",
		Setup: func(env *testscript.Env) error {
			env.Setenv("TESTDATA", testdata)
			env.Setenv("SAMPLE", filepath.Join(testdata, "sample"))
			env.Setenv("X4EVAL_DB", filepath.Join(env.WorkDir, "exfor.db"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: exits CODE [ARGS]")
	}
	code := 0
	err := ts.Exec("x4eval", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func TestEveryCommandShowsAnExample(t *testing.T) {
	for _, command := range commands() {
		var stdout, stderr strings.Builder
		code := run([]string{"x4eval", command.Name, "--help"}, &stdout, &stderr)
		if _, example, _ := strings.Cut(stdout.String(), "Examples:"); code != 0 || !strings.Contains(example, "x4eval "+command.Name) {
			t.Errorf("%s --help: exit %d, and no example in:\n%s%s", command.Name, code, &stdout, &stderr)
		}
	}
}

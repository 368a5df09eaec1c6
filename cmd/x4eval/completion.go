package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a script that completes commands and flags in your shell",
		ArgsUsage: "bash|zsh|fish",
		Description: examples(
			`eval "$(x4eval completion bash)"`,
			"x4eval completion fish > ~/.config/fish/completions/x4eval.fish",
		),
		Action: func(c *cli.Context) (err error) {
			var script string
			switch strings.Join(c.Args().Slice(), " ") {
			case "bash":
				script = bashCompletion(c.App)
			case "zsh":
				script = "autoload -U +X compinit bashcompinit && compinit && bashcompinit\n" + bashCompletion(c.App)
			case "fish":
				if script, err = c.App.ToFishCompletion(); err != nil {
					return err
				}
			default:
				return usagef("name a shell: bash, zsh or fish")
			}
			_, err = fmt.Fprint(c.App.Writer, script)
			return err
		},
	}
}

// bashCompletion offers commands, then flags after a dash, and leaves file names to the shell.
func bashCompletion(app *cli.App) string {
	var names []string
	var cases strings.Builder
	for _, command := range app.Commands {
		names = append(names, command.Name)
		flags := []string{"--help"}
		for _, flag := range command.Flags {
			if name := "--" + flag.Names()[0]; !slices.Contains(flags, name) {
				flags = append(flags, name)
			}
		}
		fmt.Fprintf(&cases, "    *:%s:-*) words='%s' ;;\n", command.Name, strings.Join(flags, " "))
	}
	return fmt.Sprintf(`_x4eval() {
  local typed=${COMP_WORDS[COMP_CWORD]} words=
  case $COMP_CWORD:${COMP_WORDS[1]}:$typed in
    1:*) words='%s --help --version' ;;
%s  esac
  COMPREPLY=($(compgen -W "$words" -- "$typed"))
}
complete -o default -F _x4eval x4eval
`, strings.Join(names, " "), &cases)
}

package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// orderArgs rewrites a command line as "COMMAND FLAGS -- ARGUMENTS". People type
// flags anywhere, and the cli package would take those after an argument for
// more arguments. The command is nil where the line names none.
func orderArgs(commands []*cli.Command, args []string) (ordered []string, command *cli.Command, err error) {
	var known []cli.Flag
	for _, command := range commands {
		known = append(known, command.Flags...)
	}
	var flags, operands []string
	var names []string // of the flags
	help := false
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			operands, i = append(operands, args[i+1:]...), len(args)
		case arg == "-h" || arg == "--help" || arg == "help" && command == nil:
			help = true
		case strings.HasPrefix(arg, "-") && arg != "-":
			name, _, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
			flags, names = append(flags, arg), append(names, name)
			if flag := findFlag(known, name); flag != nil && flag.TakesValue() && !hasValue {
				if i++; i == len(args) || strings.HasPrefix(args[i], "--") {
					return nil, command, usagef("--%s needs a value", name)
				}
				flags = append(flags, args[i])
			}
		case command == nil:
			if command, err = findCommand(commands, arg); err != nil {
				return nil, nil, err
			}
			known = command.Flags
		default:
			operands = append(operands, arg)
		}
	}

	switch {
	case command == nil && (help || len(args) == 0):
		return []string{"--help"}, nil, nil
	case command == nil && !slices.Equal(names, []string{"version"}):
		return nil, nil, usagef("give a command, such as select or evaluate")
	case command == nil:
		return flags, nil, nil
	case help:
		return []string{command.Name, "--help"}, command, nil
	}
	return slices.Concat([]string{command.Name}, flags, []string{"--"}, operands), command, checkFlags(command, names)
}

func findCommand(commands []*cli.Command, name string) (*cli.Command, error) {
	var names []string
	for _, command := range commands {
		if command.HasName(name) {
			return command, nil
		}
		names = append(names, command.Name)
	}
	return nil, usagef("there is no command %q; the commands are %s", name, strings.Join(names, ", "))
}

func findFlag(flags []cli.Flag, name string) cli.DocGenerationFlag {
	for _, flag := range flags {
		if slices.Contains(flag.Names(), name) {
			return flag.(cli.DocGenerationFlag)
		}
	}
	return nil
}

// checkFlags refuses an unknown flag, and a second value for a flag that keeps only one.
func checkFlags(command *cli.Command, names []string) error {
	for i, name := range names {
		flag := findFlag(command.Flags, name)
		if flag == nil {
			message := fmt.Sprintf("%s has no flag --%s", command.Name, name)
			if near := cli.SuggestFlag(command.Flags, name, true); near != "" {
				message += "; the nearest is " + near
			}
			return usagef("%s", message)
		}
		list, ok := flag.(cli.DocGenerationSliceFlag)
		if repeatable := ok && list.IsSliceFlag(); flag.TakesValue() && !repeatable && slices.Contains(names[:i], name) {
			return usagef("--%s is given twice", name)
		}
	}
	return nil
}

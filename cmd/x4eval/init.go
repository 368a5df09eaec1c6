package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/x4eval/x4eval/pipeline/config"
)

func initCommand() *cli.Command {
	return &cli.Command{
		Name:        "init",
		Usage:       "write a commented " + config.FileName + ", for your rules and the nightly run",
		ArgsUsage:   "[FOLDER|FILE]",
		Description: "It never replaces a file.\n\n" + examples("x4eval init", "x4eval init protons.toml"),
		Action:      runInit,
	}
}

func runInit(c *cli.Context) error {
	if c.NArg() > 1 {
		return usagef("give one folder or file")
	}
	path := c.Args().First()
	if filepath.Ext(path) != ".toml" {
		path = filepath.Join(path, config.FileName)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already, and is left as it is", path)
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(config.Template)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	_, err = fmt.Fprintln(c.App.Writer, "wrote", path)
	return err
}

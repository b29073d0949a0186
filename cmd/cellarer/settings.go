package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"cellarer/host/suggest"
	"cellarer/sdk/abi"
)

const (
	// settingsFile is looked for in the home folder.
	settingsFile = "settings.toml"
	// isSetting annotates the flags that are settings.
	isSetting = "setting"
)

// settings fills the flags that the command line leaves out: from the
// environment, else from a file. A setting is declared once, as a flag.
type settings struct {
	// file is the one that was named, and after apply the one that was read, if any.
	file string
	// secrets are on no command line, which every user of the machine can see.
	secrets *pflag.FlagSet
	// confidential says that the file holds a secret.
	confidential bool
}

// markSettings makes a setting of each flag that the set has so far.
func markSettings(flags *pflag.FlagSet) {
	flags.VisitAll(func(flag *pflag.Flag) { cobra.CheckErr(flags.SetAnnotation(flag.Name, isSetting, []string{})) })
}

func settingsIn(sets ...*pflag.FlagSet) map[string]*pflag.Flag {
	found := map[string]*pflag.Flag{}
	for _, flags := range sets {
		flags.VisitAll(func(flag *pflag.Flag) {
			if _, ok := flag.Annotations[isSetting]; ok {
				found[flag.Name] = flag
			}
		})
	}
	return found
}

// allSettings are those of `serve`. Other commands take from the same file the ones that they have.
func (s *settings) allSettings(root *cobra.Command) map[string]*pflag.Flag {
	serve, _, _ := root.Find([]string{"serve"}) // it is always there
	return settingsIn(root.PersistentFlags(), serve.Flags(), s.secrets)
}

func variableOf(setting string) string {
	return "CELLARER_" + strings.ToUpper(strings.ReplaceAll(setting, "-", "_"))
}

// given counts an empty value as none, so that a script may pass a variable that is not set.
func given(flag *pflag.Flag) bool { return flag.Changed && flag.Value.String() != "" }

// apply reads home only after the environment, which may name it, has been applied.
func (s *settings) apply(cmd *cobra.Command, home *string) error {
	flags := settingsIn(cmd.Root().PersistentFlags(), cmd.Flags(), s.secrets)
	for name, flag := range flags {
		if text := os.Getenv(variableOf(name)); text != "" && !given(flag) {
			if err := setFromText(flag, text); err != nil {
				return fmt.Errorf("$%s %w", variableOf(name), err)
			}
		}
	}
	named := cmp.Or(s.file, os.Getenv(variableOf("settings")))
	s.file = cmp.Or(named, filepath.Join(cmp.Or(*home, defaultHome()), settingsFile))
	text, err := os.ReadFile(s.file)
	if named == "" && errors.Is(err, fs.ErrNotExist) {
		s.file = ""
		return nil
	} else if err != nil {
		return fmt.Errorf("cannot read the settings: %w", err)
	}
	if err := s.applyFile(string(text), flags, s.allSettings(cmd.Root())); err != nil {
		return fmt.Errorf("%s: %w", s.file, err)
	}
	return nil
}

// applyFile quotes no value in its errors, as any may be a secret.
func (s *settings) applyFile(text string, flags, known map[string]*pflag.Flag) error {
	var values map[string]any // of the types that TOML has
	if _, err := toml.Decode(text, &values); err != nil {
		malformed, _ := errors.AsType[toml.ParseError](err)
		return abi.Errorf(abi.CodeInvalid, "line %d is not TOML, or repeats a key", malformed.Position.Line).WithHint(`write it like listen = ":8420", with text in quotes`)
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if known[name] == nil {
			unknown := abi.Errorf(abi.CodeInvalid, "no setting `%s`", name).WithHint("the keys are the flags of `cellarer serve`, without their dashes and in no table")
			return suggest.For(unknown, name, slices.Collect(maps.Keys(known)))
		}
		s.confidential = s.confidential || s.secrets.Lookup(name) != nil || name == "catalog"
		if flag := flags[name]; flag != nil && !given(flag) {
			if err := s.setFromFile(flag, values[name]); err != nil {
				return fmt.Errorf("`%s` %w", name, err)
			}
		}
	}
	return nil
}

func (s *settings) setFromFile(flag *pflag.Flag, value any) error {
	switch value := value.(type) {
	case string:
		if kind, _ := pflag.UnquoteUsage(flag); (kind == "file" || kind == "folder") && value != "" && !filepath.IsAbs(value) {
			value = filepath.Join(filepath.Dir(s.file), value)
		}
		return setFromText(flag, value)
	case int64, float64, bool:
		return setFromText(flag, fmt.Sprint(value))
	case []any:
		list, ok := flag.Value.(pflag.SliceValue)
		items := make([]string, len(value))
		for i := 0; ok && i < len(value); i++ {
			items[i], ok = value[i].(string)
		}
		if ok {
			flag.Changed = true
			return list.Replace(items)
		}
	}
	return wrongKind(flag)
}

func setFromText(flag *pflag.Flag, text string) error {
	if flag.Value.Set(text) != nil {
		return wrongKind(flag)
	}
	if list, ok := flag.Value.(pflag.SliceValue); ok {
		items := list.GetSlice()
		for i, item := range items {
			items[i] = strings.TrimSpace(item)
		}
		if err := list.Replace(items); err != nil {
			return err
		}
	}
	flag.Changed = true
	return nil
}

func wrongKind(flag *pflag.Flag) error {
	return errors.New("must be " + map[string]string{
		"string": "one text", "stringSlice": "a list of texts", "int": "a whole number", "float64": "a number",
		"bool": "true or false", "duration": `a time with its unit, such as "30s"`,
	}[flag.Value.Type()])
}

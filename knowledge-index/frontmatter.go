package knowledge

import (
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"
	"go.yaml.in/yaml/v3"
)

// proseWords is the fewest words of a value that is text for readers rather
// than a setting for the site.
const proseWords = 4

var (
	yamlBlock = regexp.MustCompile(`^\s*---[ \t]*\n((?:[ \t]*(?:#.*)?\n)*(?:["']?[\w$-]+["']?[ \t]*:.*\n(?:.*\n)*?)?)(?:---|\.\.\.)[ \t]*(?:\n|$)`)
	tomlBlock = regexp.MustCompile(`^\s*\+\+\+[ \t]*\n((?:.*\n)*?)\+\+\+[ \t]*(?:\n|$)`)
	titleLine = regexp.MustCompile(`(?m)^title[ \t]*[:=][ \t]*["']?(.*?)["']?[ \t]*$`)
)

// frontMatter is what matters to a reader of the settings above a page.
type frontMatter struct {
	title    string
	keywords []string
	// paragraphs are the description and other prose: a landing page may keep
	// all its text here.
	paragraphs []string
}

func (m *frontMatter) prose() string {
	if len(m.paragraphs) == 0 {
		return ""
	}
	return strings.Join(m.paragraphs, "\n\n") + "\n\n"
}

func cutFrontMatter(source string) (matter frontMatter, body string) {
	var settings yaml.Node
	var err error
	found := yamlBlock.FindStringSubmatch(source)
	if found != nil {
		err = yaml.Unmarshal([]byte(found[1]), &settings)
	} else if found = tomlBlock.FindStringSubmatch(source); found != nil {
		err = unmarshalTOML(found[1], &settings)
	} else {
		return frontMatter{}, source
	}
	if err != nil {
		// A stray colon must not cost the page, nor the words of its settings.
		matter.keywords = []string{oneLine(found[1])}
		if title := titleLine.FindStringSubmatch(found[1]); title != nil {
			matter.title = title[1]
		}
	} else {
		matter.collect(&settings, "")
	}
	return matter, source[len(found[0]):]
}

func unmarshalTOML(block string, settings *yaml.Node) error {
	var values any
	if _, err := toml.Decode(block, &values); err != nil {
		return err
	}
	return settings.Encode(values)
}

// collect takes in the value of a setting, whose name has a dot for each level.
// It does not follow aliases, which could repeat a value without bound.
func (m *frontMatter) collect(value *yaml.Node, setting string) {
	for i, child := range value.Content {
		if value.Kind != yaml.MappingNode {
			m.collect(child, setting)
		} else if i%2 == 1 {
			m.collect(child, strings.TrimPrefix(clipHeading(setting+"."+value.Content[i-1].Value), "."))
		}
	}
	switch text := oneLine(value.Value); {
	case value.Kind != yaml.ScalarNode || text == "" || value.ShortTag() == "!!null":
	case setting == "title":
		m.title = text
	case setting == "keywords" || setting == "tags":
		m.keywords = append(m.keywords, text)
	case setting == "description" || strings.Count(text, " ") >= proseWords-1:
		m.paragraphs = append(m.paragraphs, strings.TrimLeft(text, "#`~ "))
	}
}

package screen_test

import (
	"testing"

	"cellarer/host/web/screen"
	"cellarer/host/web/webtest"
)

func TestEveryMessageIsTranslated(t *testing.T) { webtest.Translations(t, screen.Bundle) }

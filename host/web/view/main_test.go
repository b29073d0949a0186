package view_test

import (
	"testing"

	"cellarer/host/web/screen"
	"cellarer/host/web/view"
	"cellarer/host/web/webtest"
)

func TestMain(m *testing.M) { webtest.Main(m) }

func TestEveryMessageIsTranslated(t *testing.T) { webtest.Translations(t, view.Bundle, screen.Bundle) }

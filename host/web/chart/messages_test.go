package chart_test

import (
	"testing"

	"cellarer/host/web/chart"
	"cellarer/host/web/webtest"
)

func TestEveryMessageIsTranslated(t *testing.T) { webtest.Translations(t, chart.Bundle) }

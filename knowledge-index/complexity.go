package knowledge

func checkComplexity(body string) error { return nil }

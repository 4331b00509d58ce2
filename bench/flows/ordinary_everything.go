package main

// everythingWork leaves out gzip-file-as-resource, which fetches from the internet.
func everythingWork() []Flow {
	flow := func(name string, steps ...Step) Flow { return Flow{Name: name, Server: Everything, Steps: steps} }
	tool := func(name string, args Args) Step { return Step{Tool: name, Args: args} }
	resource := func(uri string) Step { return Step{Method: readResource, Args: Args{"uri": uri}, Says: uri} }
	prompt := func(name string, args Args) Step {
		return Step{Method: getPrompt, Args: Args{"name": name, "arguments": args}}
	}
	const (
		dynamic  = "demo://resource/dynamic/"
		document = "demo://resource/static/document/"
		contact  = "Write to help@example.com or see https://example.com/help"
	)
	return []Flow{
		flow("list the tools again, then add", toolList().says("get-sum"), tool("get-sum", Args{"a": 19, "b": 23}).says("42")),
		flow("echo an address twice", tool("echo", Args{"message": contact}).says(contact), tool("echo", Args{"message": contact}).says(contact)),
		flow("get structured, annotated and image results",
			tool("get-structured-content", Args{"location": "Chicago"}).says("temperature"),
			tool("get-annotated-message", Args{"messageType": "success", "includeImage": true}).says("image/png"),
			tool("get-tiny-image", Args{}).says("image/png")),
		flow("follow resource links",
			tool("get-resource-links", Args{"count": 2}).says(dynamic+"text/2"), resource(dynamic+"text/2"), resource(dynamic+"blob/1")),
		flow("read an embedded resource again",
			tool("get-resource-reference", Args{"resourceType": "Text", "resourceId": 7}).says(dynamic+"text/7"), resource(dynamic+"text/7")),
		flow("read listed documents",
			Step{Method: listResources, Args: Args{}, Says: document + "features.md"},
			resource(document+"architecture.md"), resource(document+"features.md")),
		flow("use listed prompts",
			Step{Method: listPrompts, Args: Args{}, Says: "args-prompt"},
			prompt("simple-prompt", Args{}), prompt("args-prompt", Args{"city": "Chicago"}).says("Chicago")),
		flow("read the resource that a prompt holds",
			prompt("resource-prompt", Args{"resourceType": "Text", "resourceId": "9"}).says(dynamic+"text/9"), resource(dynamic+"text/9")),
		flow("wait for a long operation", tool("trigger-long-running-operation", Args{"duration": 0.05, "steps": 2}).says("completed")),
		flow("switch logging on and off",
			tool("toggle-simulated-logging", Args{}).says("Started"), tool("toggle-simulated-logging", Args{}).says("Stopped")),
		flow("let the server use the model", tool("trigger-sampling-request", Args{"prompt": "Name a colour", "maxTokens": 20}).says(sampled)),
		flow("fill in the server's own form", Step{Tool: "trigger-elicitation-request", Args: Args{}, Says: "Name: yes", Asks: 1}),
	}
}

func toolList() Step { return Step{Method: listTools, Args: Args{}} }

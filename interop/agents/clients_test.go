package agents

// A client is all that differs from one to the next. In env and files, $MODEL
// stands for the URL of the scripted model.
type client struct {
	name    string
	program string // under node_modules
	forms   bool   // it can show one
	api     api

	env       []string
	files     map[string]string // by path from home: what picks the model, and nothing about the server
	connected map[string]string // by path from home: the output of connect that is appended there

	// headless comes before the prompt. It also lets the model use the shell.
	headless []string
	// shell is its tool for that, with %q for the command.
	shell call
	// welcome is what it asks at its first start in a terminal, and ready what it shows then.
	welcome []dialog
	ready   string
}

// A dialog is text on the screen, and the keys that answer it.
type dialog struct {
	text string
	keys []string
}

var (
	allClients  = []*client{claudeCode, codex, gemini, opencode}
	formClients = []*client{claudeCode, codex}
)

var claudeCode = &client{
	name: "claude-code", program: "@anthropic-ai/claude-code-linux-x64/claude", forms: true, api: messagesAPI,
	env: []string{
		"ANTHROPIC_BASE_URL=$MODEL", "ANTHROPIC_API_KEY=made-up-key-not-real-0000",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1",
	},
	files: map[string]string{
		".claude.json": `{"hasCompletedOnboarding": true, "theme": "dark", "customApiKeyResponses": {"approved": ["up-key-not-real-0000"]}}`,
	},
	connected: map[string]string{"project/.mcp.json": "claude-code", "project/.claude/settings.local.json": "permissions"},
	headless:  []string{"--allowedTools=Bash", "--permission-mode=default", "-p"},
	shell:     call{tool: "Bash", args: `{"command":%q}`},
	welcome: []dialog{
		{"Trust this folder?", []string{"Down", "Enter"}},
		{"New MCP server found", []string{"Up", "Up", "Enter"}},
	},
	ready: "shift+tab to cycle",
}

var codex = &client{
	name: "codex", program: ".bin/codex", forms: true, api: responsesAPI,
	env: []string{"MODEL_KEY=made-up"},
	files: map[string]string{".codex/config.toml": `
		model = "scripted"
		model_provider = "scripted"
		check_for_update_on_startup = false
		analytics.enabled = false
		model_providers.scripted = {name = "scripted", base_url = "$MODEL/v1", env_key = "MODEL_KEY", wire_api = "responses"}
	`},
	connected: map[string]string{".codex/config.toml": "codex", ".codex/rules/masugata.rules": "codex-rules"},
	headless:  []string{"exec", "--skip-git-repo-check"},
	shell:     call{tool: "exec_command", args: `{"cmd":%q}`},
	ready:     "scripted default",
}

var gemini = &client{
	name: "gemini", program: ".bin/gemini", api: geminiAPI,
	env: []string{"GOOGLE_GEMINI_BASE_URL=$MODEL", "GEMINI_API_KEY=made-up", "GEMINI_CLI_TRUST_WORKSPACE=true"},
	files: map[string]string{".gemini/settings.json": `{
		"model": {"name": "gemini-2.5-pro"},
		"security": {"auth": {"selectedType": "gemini-api-key"}},
		"privacy": {"usageStatisticsEnabled": false},
		"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}
	}`, ".gemini/policies/shell.toml": `rule = [{toolName = "run_shell_command", decision = "allow", priority = 1}]`},
	connected: map[string]string{"project/.gemini/settings.json": "gemini", ".gemini/policies/masugata.toml": "gemini-rules"},
	headless:  []string{"-p"},
	shell:     call{tool: "run_shell_command", args: `{"command":%q}`},
	ready:     "Type your message",
}

var opencode = &client{
	name: "opencode", program: "opencode-linux-x64-baseline/bin/opencode", api: chatAPI,
	env: []string{"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1"},
	files: map[string]string{".config/opencode/opencode.json": `{
		"autoupdate": false, "share": "disabled", "model": "scripted/scripted", "enabled_providers": ["scripted"],
		"provider": {"scripted": {
			"npm": "@ai-sdk/openai-compatible",
			"options": {"baseURL": "$MODEL/v1", "apiKey": "made-up"},
			"models": {"scripted": {"tool_call": true}}
		}}
	}`},
	connected: map[string]string{"project/opencode.json": "opencode"},
	headless:  []string{"run"},
	shell:     call{tool: "bash", args: `{"command":%q,"description":"a test"}`},
	ready:     "Ask anything",
}

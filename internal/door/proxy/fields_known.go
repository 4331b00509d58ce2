package proxy

// The fields that are known, from the published types of OpenAI, Anthropic, OpenRouter, Mistral
// and vLLM, and from what Codex sends.
// They are shared by the three APIs, since gateways take one's fields in another.
// A plain number needs no entry.
var (
	// settingFields carry no history and no tools, whatever they hold.
	settingFields = namesIn(`
		access_programs allowed_token_ids anthropic_beta anthropic_version background_options bad_words betas billing_policy
		cache_control cache_prompt cache_salt client_metadata compaction context_management continue_final_message
		add_generation_prompt debug deferred_tools diagnostics drop_params echo fallback_credit_token format function_call
		grammar guardrails guided_choice guided_decoding_backend guided_grammar guided_json guided_regex guided_whitespace_pattern
		id_slot image image_config include inference_geo json_schema keep_alive logit_bias logprob_token_ids max_tool_calls
		media_io_kwargs metadata mm_processor_kwargs modalities model models moderation output_config output_format
		parallel_tool_calls prediction prompt_cache_key prompt_cache_options prompt_cache_retention prompt_mode provider reasoning
		reasoning_effort request_id response_format return_token_ids return_tokens_as_token_ids route safe_prompt safeguards
		safety_identifier safety_settings service_tier session_id speed stop stop_sequences stop_server_tools_when stop_token_ids
		storage_routing store stream stream_options structured_outputs tags text thinking tool_choice tool_stream trace transforms
		truncation usage use_beam_search user user_id user_profile_id verbosity watermarking workspace_id`)

	// settingGroups hold further fields, each of which is judged.
	settingGroups = namesIn(`chat_template_kwargs extra_body fallbacks google options venice_parameters vllm_xargs`)

	// requestFields are read, or refused, by code of their own.
	requestFields = namesIn(`
		audio background container data_sources functions logprobs mcp_servers plugins resumption thread tools web_search_options`)

	// partFields are those of a text part or a result.
	partFields = namesIn(`
		annotations cache_reference caller citations content extras id index is_error logprobs name parsed parsed_output prompt_cache_breakpoint
		signature status tool_use_id toolset_name type`)

	// messageFields are those of a message in any role, or of a call or a result that is an item of its own.
	messageFields = partFields.with(`
		acknowledged_safety_checks call_id clear_at created_by execution internal_chat_message_metadata_passthrough
		max_output_length namespace output phase role tool_call_id tool_name tools`)

	// modelFields add what a model writes, which clients send back as they got it.
	modelFields = messageFields.with(`
		action actions arguments async channel encrypted_content encrypted_function_args end_turn environment extra_content
		input operation parsed_arguments partial
		pending_safety_checks prefix provider_data provider_specific_fields reasoning_content reasoning_details reasoning_opaque
		reasoning_text refusal server_label summary thinking_blocks thought_signature tool_calls tool_plan`)

	// returnedFields bring back, in a model's message, what a provider's tool returned.
	returnedFields = namesIn(`context executed_tools images search_results`)
)

// The words by which a field that is not known is judged.
var (
	// outwardWords speak of history, of tools, or of something that the provider has stored.
	outwardWords = namesIn(`
		agent agents assistant attachment attachments browse browser browsing cached connector connectors container context continue
		conversation conversations corpus document documents file files function functions grounded grounding history id ids internet
		interpreter knowledge mcp memories memory message messages online parent plugin plugins preset previous rag ref reference resume
		retrieval retrieve search server servers session skill skills source sources thread tool tools toolset toolsets url web websearch
		collection collections dataset datasets extension extensions kb`)

	// boundWords make a number a bound, as in max_context_length, and no id or switch.
	boundWords = namesIn(`budget length limit max min num size timeout tokens window`)

	// settingWords speak of how text is sampled, counted or returned.
	settingWords = namesIn(`
		breakers cache decoding detokenize eos format incremental logprobs newline nl penalize penalty reasoning repetition sample
		samplers sampling stop stream think thinking thoughts timings token tokens truncation usage`)

	// switchWords turn something on.
	switchWords = namesIn(`always auto enable enabled on required true yes`)
)

-- Drives Neovim's own client through the set-up of docs/editors.md, which is in init.lua. It prints what it sees.
local function await(what, condition)
  assert(vim.wait(120000, condition, 10), 'timed out waiting for ' .. what)
end

local function say(text) io.write(text, '\n') end

local function go_to(text)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(text) > 0, 'the buffer has no ' .. text)
end

vim.cmd.edit('clusters/dev.yaml')
await('the server', function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)

-- A finding, from text that is never saved.
go_to('replicas')
vim.api.nvim_set_current_line('    - {chart: web, values: {note: é😀, replcias: 3}}')
await('a finding', function() return #vim.diagnostic.get(0) == 1 end)
local finding = vim.diagnostic.get(0)[1]
say(finding.code .. ' at ' .. vim.api.nvim_get_current_line():sub(finding.col + 1, finding.end_col))

-- Its quick fix.
go_to('replcias')
vim.lsp.buf.code_action({ apply = true })
await('the fix', function() return #vim.diagnostic.get(0) == 0 end)
say(vim.trim(vim.api.nvim_get_current_line()))

-- A completion, in a map that is still open.
local fixed = vim.api.nvim_get_current_line()
vim.api.nvim_set_current_line('    - {chart: web, values: {note: é😀, re ')
vim.fn.cursor(vim.fn.line('.'), vim.fn.col('$') - 1)
local client = vim.lsp.get_clients({ bufnr = 0 })[1]
local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
local offers = client:request_sync('textDocument/completion', params, 120000, vim.api.nvim_get_current_buf()).result
vim.lsp.util.apply_text_edits({ offers[1].textEdit }, vim.api.nvim_get_current_buf(), client.offset_encoding)
say(vim.trim(vim.api.nvim_get_current_line()) .. ' -- ' .. offers[1].documentation)
vim.api.nvim_set_current_line(fixed)

-- A definition.
go_to('replicas')
vim.lsp.buf.definition()
await('the jump', function() return vim.fn.expand('%:t') == 'chart.yaml' end)
say(vim.fn.expand('%:.') .. ': ' .. vim.trim(vim.api.nvim_get_current_line()))

client:stop()
await('the exit', function() return client:is_stopped() end)

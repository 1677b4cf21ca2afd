-- Open Neovim's own menu as the user types. Its `autotrigger` asks only at a server's trigger characters.
local cursor = require('salstm.cursor')
local options = require('salstm.options')

local M = {}

local typed ---@type string? the latest character, until the text has changed
local asked ---@type salstm.Cursor? where the latest request was made

--- Whatever else opens a menu by itself.
---@return string?
function M.rival()
  for _, plugin in ipairs({ 'cmp', 'blink.cmp', 'mini.completion' }) do
    if package.loaded[plugin] then
      return plugin
    end
  end
  return vim.o.autocomplete and "'autocomplete'" or nil
end

local function is_word(text)
  return vim.fn.match(text, [[^\k*$]]) == 0
end

local function sort_text(match)
  return vim.tbl_get(match, 'user_data', 'nvim', 'lsp', 'completion_item', 'sortText') or match.abbr or match.word
end

--- Neovim's default keeps each server's rows in a block, in no set order.
local function by_sort_text(left, right)
  return sort_text(left) < sort_text(right)
end

--- By default the menu's first row is put into the text at once, and a single row is not shown.
local function prepare_completeopt()
  local flags = vim.opt.completeopt:get()
  for _, flag in ipairs({ 'menuone', 'nosort', vim.list_contains(flags, 'noinsert') and 'noinsert' or 'noselect' }) do
    if not vim.list_contains(flags, flag) then
      table.insert(flags, flag)
    end
  end
  vim.bo.completeopt = table.concat(flags, ',')
end

--- Whether the user has gone from the menu's default row to another.
local function is_choosing()
  local default = vim.list_contains(vim.opt.completeopt:get(), 'noselect') and -1 or 0
  return vim.fn.pumvisible() == 1 and vim.fn.complete_info({ 'selected' }).selected > default
end

--- Neovim would show a late reply even after the word has ended, or under a row that the user has selected.
local function request_unless_late(request, place)
  return function(client, method, params, handler, ...)
    return request(client, method, params, function(...)
      local since = cursor.typed_since(place)
      if since and is_word(since) and not is_choosing() then
        handler(...)
      end
    end, ...)
  end
end

--- Whether the user has deleted a part of the word that was asked about, which closes the menu.
local function is_shortened(now)
  local same_line = asked and asked.buffer == now.buffer and asked.row == now.row and asked.after == now.after
  return same_line
    and #now.before < #asked.before
    and vim.startswith(asked.before, now.before)
    and vim.fn.match(now.before, [[\k$]]) >= 0
end

local function ask(clients, context)
  prepare_completeopt()
  asked = cursor.get()
  local requests = {}
  for _, client in ipairs(clients) do
    vim.lsp.completion.enable(true, client.id, 0, { cmp = by_sort_text })
    requests[client], client.request = client.request, request_unless_late(client.request, asked)
  end
  local ok, problem = pcall(vim.lsp.completion.get, { ctx = context })
  for client, request in pairs(requests) do
    client.request = request
  end
  assert(ok, problem)
end

function M.on_character()
  typed = vim.v.char
end

function M.on_change()
  local character, now = typed, cursor.get()
  typed = nil
  if not now or not options.get('popup') or M.rival() or is_choosing() then
    return
  end
  local kinds = vim.lsp.protocol.CompletionTriggerKind
  local clients = vim.lsp.get_clients({ bufnr = 0, method = 'textDocument/completion' })
  if not character or not vim.endswith(now.before, character) then
    return is_shortened(now) and ask(clients, { triggerKind = kinds.TriggerForIncompleteCompletions })
  elseif is_word(character) then
    return ask(clients, { triggerKind = kinds.Invoked })
  end
  for _, client in ipairs(clients) do
    local triggers = vim.tbl_get(client.server_capabilities, 'completionProvider', 'triggerCharacters')
    if vim.list_contains(triggers or {}, character) then
      return ask(clients, { triggerKind = kinds.TriggerCharacter, triggerCharacter = character })
    end
  end
end

return M

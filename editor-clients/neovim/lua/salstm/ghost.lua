-- Ghost text. vim.lsp.inline_completion waits 200 ms before it asks, and in Neovim 0.12 it accepts a stale
-- suggestion as it was: `foo` + `b` gives `foobar()b`. Here what is left to offer is worked out from the line as it is.
local cursor = require('salstm.cursor')
local options = require('salstm.options')
local server = require('salstm.server')

local M = {}

local PAUSE_MS = 40 -- lets the popup's request go first
local namespace = vim.api.nvim_create_namespace('salstm.ghost')
local timer = assert(vim.uv.new_timer())

local offer ---@type { place: salstm.Cursor, text: string }?
local pending ---@type { client: vim.lsp.Client, id: integer? }?

--- The part of the suggestion that has not been typed yet.
---@return string?
function M.text()
  local typed = offer and cursor.typed_since(offer.place)
  return typed and #typed < #offer.text and vim.startswith(offer.text, typed) and offer.text:sub(#typed + 1) or nil
end

local function erase()
  if offer and vim.api.nvim_buf_is_valid(offer.place.buffer) then
    vim.api.nvim_buf_clear_namespace(offer.place.buffer, namespace, 0, -1)
  end
end

local function draw()
  erase()
  local text, now = M.text(), cursor.get()
  if text and now then
    local mark = { virt_text = { { text, 'SalstmGhostText' } }, virt_text_pos = 'inline', hl_mode = 'combine' }
    vim.api.nvim_buf_set_extmark(now.buffer, namespace, now.row, #now.before, mark)
  else
    offer = nil
  end
end

local function ask()
  local client, place = server.client(0), cursor.get()
  if not client or not place or offer then
    return
  end
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  params.context = { triggerKind = vim.lsp.protocol.InlineCompletionTriggerKind.Automatic }
  local request = { client = client }
  pending = request
  request.id = select(2, client:request('textDocument/inlineCompletion', params, function(_, items)
    if pending == request then
      pending, offer = nil, items and items[1] and { place = place, text = items[1].insertText }
      draw()
    end
  end, place.buffer))
end

function M.dismiss()
  timer:stop()
  if pending and pending.id then
    pending.client:cancel_request(pending.id)
  end
  erase()
  offer, pending = nil, nil
end

--- Keep a suggestion that the user is typing out; otherwise ask for a new one.
function M.refresh()
  draw()
  if not offer then
    M.dismiss()
    if options.get('ghost_text') then
      timer:start(PAUSE_MS, 0, vim.schedule_wrap(ask))
    end
  end
end

---@param part 'line'|'word'
function M.insert(part)
  local text = M.text()
  if text then
    vim.api.nvim_paste(part == 'word' and vim.fn.matchstr(text, [[^.\{-}\%(\k\+\|$\)]]) or text, false, -1)
    M.refresh()
  end
end

--- The keys for a mapping. An open menu is closed first, or it would put its own idea of the word back.
---@param part 'line'|'word'
function M.accept_keys(part)
  local close = vim.api.nvim_get_mode().mode == 'ic' and '<C-x><C-z>' or ''
  return M.text() and ('%s<Cmd>lua require("salstm.ghost").insert(%q)<CR>'):format(close, part) or ''
end

return M

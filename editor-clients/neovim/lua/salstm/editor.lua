-- Tie the plugin to the editor: its <Plug> maps, and the events of each buffer that salstm serves.
if vim.fn.has('nvim-0.12') == 0 then
  return vim.notify_once('salstm: This plugin needs Neovim 0.12 or later.', vim.log.levels.WARN)
end

local ghost = require('salstm.ghost')
local popup = require('salstm.popup')
local server = require('salstm.server')

vim.api.nvim_set_hl(0, 'SalstmGhostText', { link = 'ComplHint', default = true })

for _, part in ipairs({ 'line', 'word' }) do
  vim.keymap.set('i', ('<Plug>(salstm-accept-%s)'):format(part), function()
    return ghost.accept_keys(part)
  end, { expr = true, desc = ('Accept a %s of ghost text'):format(part) })
end
vim.keymap.set('i', '<Plug>(salstm-dismiss)', ghost.dismiss, { desc = 'Hide the ghost text' })

local group = vim.api.nvim_create_augroup('salstm', {})

local function follow(buffer)
  local function on(events, action)
    vim.api.nvim_create_autocmd(events, {
      group = group,
      buffer = buffer,
      callback = function()
        if server.client(buffer) then
          action()
        end
      end,
    })
  end
  vim.api.nvim_clear_autocmds({ group = group, buffer = buffer })
  on({ 'InsertEnter', 'InsertCharPre' }, server.choose_companion)
  on('InsertCharPre', popup.on_character)
  on({ 'TextChangedI', 'TextChangedP' }, popup.on_change)
  on({ 'InsertEnter', 'CursorMovedI', 'TextChangedI', 'TextChangedP' }, ghost.refresh)
  on({ 'BufLeave', 'LspDetach' }, ghost.dismiss)
  on('ModeChanged', function() -- InsertLeave misses CTRL-C
    if not vim.startswith(vim.v.event.new_mode, 'i') then
      ghost.dismiss()
    end
  end)
end

vim.api.nvim_create_autocmd('LspAttach', {
  group = group,
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and server.is_ours(client.config) then
      vim.lsp.inline_completion.enable(false, { client_id = client.id }) -- or it would be shown twice
      follow(event.buf)
    end
  end,
})

-- Edits the board as the PM would, and writes what Neovim showed to $SEEN.
local seen = {}

local function wait(condition)
  assert(vim.wait(30000, condition, 20), "timed out")
end

local function ask(method)
  local client = (vim.lsp.get_clients or vim.lsp.get_active_clients)()[1]
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  return vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 30000)[client.id].result
end

local function choose(title)
  local tick = vim.b.changedtick
  vim.ui.select = function(items, options, pick)
    for _, item in ipairs(items) do
      if options.format_item(item):find(title, 1, true) then
        return pick(item)
      end
    end
  end
  vim.lsp.buf.code_action()
  wait(function() return vim.b.changedtick > tick end)
end

local function session()
  vim.cmd("%s/草稿/完成/")
  wait(function() return #vim.diagnostic.get(0) > 0 end)
  local found = vim.diagnostic.get(0)[1]
  seen.underlined = vim.fn.getline(found.lnum + 1):sub(found.col + 1, found.end_col)
  seen.message = found.message

  vim.fn.search("完成")
  seen.states = vim.tbl_map(function(item) return item.label end, ask("completion").items)
  choose("Set T2 back to 草稿")
  wait(function() return #vim.diagnostic.get(0) == 0 end)
  choose("Dispatch T2")
  vim.cmd("write")

  seen.outline = vim.tbl_map(function(symbol) return symbol.name end, ask("documentSymbol"))
  vim.fn.search("之后 \\zsT1")
  seen.hover = ask("hover").contents.value
  vim.fn.search("Codex")
  vim.lsp.buf.definition()
  wait(function() return vim.fn.expand("%:t") ~= "任务板.md" end)
  seen.definition = vim.fn.expand("%:t")
end

seen.failure = select(2, pcall(session))
vim.fn.writefile({ vim.json.encode(seen) }, vim.env.SEEN)
vim.cmd("qall!")

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
import simple_history.models
import tickets.models.attachments
import tickets.models.inbox
import tickets.models.rendering
import tickets.models.search
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('support', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Event',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('opened', 'opened the ticket'), ('customer_wrote', 'wrote'), ('replied', 'replied'), ('noted', 'added a note'), ('assigned', 'assigned it to'), ('prioritised', 'set the priority to'), ('handed_off', 'passed it to staff'), ('handed_back', 'handed it to the AI'), ('draft_asked', 'asked the AI to draft a reply'), ('draft_discarded', "discarded the AI's draft"), ('marked', 'marked the diagnosis'), ('unmarked', 'took the mark off the diagnosis'), ('article_asked', 'asked the AI to draft an article'), ('approval_asked', 'asked staff to approve'), ('approved', 'approved'), ('rejected', 'refused'), ('withdrawn', 'withdrew its request for'), ('identity_confirmed', 'signed in, which confirms who they are'), ('identity_doubted', 'asks for a new sign-in: anyone could have sent this mail'), ('published', 'published it as the known issue'), ('unpublished', 'withdrew the known issue'), ('linked', 'linked it to the known issue'), ('link_declined', 'said that it is not the known issue'), ('unlinked', 'passed it to staff, who withdrew the known issue'), ('resolved', 'resolved it'), ('closed', 'closed it'), ('reopened', 'reopened it'), ('thanks_dismissed', 'dismissed the reply as thanks'), ('followed_up', 'followed it up in'), ('tagged', 'added the tag'), ('untagged', 'removed the tag'), ('reminded', 'reminded the customer'), ('rated', 'rated the help'), ('bounced', 'could not deliver a mail:')], max_length=20)),
                ('actor_role', models.CharField(choices=[('customer', 'Customer'), ('staff', 'Staff'), ('ai', 'AI'), ('system', 'System')], max_length=10)),
                ('detail', models.CharField(blank=True, max_length=300)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('actor', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Attachment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255)),
                ('size', models.PositiveIntegerField()),
                ('kind', models.CharField(choices=[('image', 'Image'), ('pdf', 'PDF'), ('text', 'Text'), ('other', 'Other')], default='other', help_text='Told from its content, not its name.', max_length=10)),
                ('file', models.FileField(upload_to=tickets.models.attachments.stored_name)),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='DiscardedFile',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
            ],
        ),
        migrations.CreateModel(
            name='Ticket',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('identity_confirmed', models.BooleanField(help_text='The requester signed in, rather than being named.')),
                ('channel', models.CharField(choices=[('portal', 'Portal'), ('api', 'API'), ('desk', 'Desk'), ('mail', 'Mail')], max_length=10)),
                ('subject', models.CharField(max_length=500)),
                ('status', models.CharField(choices=[('open', 'Open'), ('waiting', 'Waiting'), ('resolved', 'Resolved'), ('closed', 'Closed')], default='open', max_length=10)),
                ('handler', models.CharField(choices=[('ai', 'AI'), ('human', 'Human')], max_length=10)),
                ('priority', models.PositiveSmallIntegerField(choices=[(1, 'Low'), (2, 'Normal'), (3, 'High'), (4, 'Urgent')], default=2)),
                ('handoff_reason', models.CharField(blank=True, choices=[('low_confidence', 'Low confidence'), ('no_knowledge', 'No articles for this product'), ('ungrounded', 'Answer not backed by an article'), ('questions_exhausted', 'Still unclear after questions'), ('solutions_exhausted', 'Solutions did not help'), ('runbook_exhausted', 'Runbook did not help'), ('tool_failed', 'A tool failed'), ('approval_rejected', 'Action rejected'), ('approval_expired', 'Approval expired'), ('verification_failed', 'Check still fails'), ('unverified_fix', 'Customer says fixed; not verified'), ('human_requested', 'Customer asked for a person'), ('model_requested', 'AI asked for a person'), ('provider_failed', 'Model unavailable'), ('unusable_output', "Model's answer unusable"), ('budget_exhausted', 'Budget used up'), ('policy', 'Always a person, by policy'), ('other_problems', 'Other problems remain'), ('kill_switch', 'Kill switch'), ('ai_off', 'AI off for this product'), ('draft_mode', 'Draft mode'), ('drafted', 'Reply drafted'), ('taken_over', 'Taken over by staff'), ('internal_error', 'Internal error'), ('opened_by_staff', 'Opened for a caller'), ('mail_loop', 'May be a mail loop; not answered'), ('reopened', 'Reopened by a reply'), ('known_issue', 'Linked to a known issue'), ('issue_withdrawn', 'Its known issue was withdrawn')], max_length=30)),
                ('awaits_approval', models.BooleanField(default=False, help_text="The AI has it, and needs staff's decision.")),
                ('public_title', models.CharField(blank=True, help_text='Set when staff publish it as a known issue.', max_length=200)),
                ('resolved_by', models.CharField(blank=True, choices=[('customer', 'Customer'), ('staff', 'Staff'), ('ai', 'AI'), ('system', 'System')], max_length=10)),
                ('reopened_from', models.CharField(blank=True, choices=[('customer', 'Customer'), ('staff', 'Staff'), ('ai', 'AI'), ('system', 'System')], help_text='Whose resolution did not hold.', max_length=10)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('updated_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('assignee', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='assigned_tickets', to=settings.AUTH_USER_MODEL)),
                ('category', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, to='support.category')),
                ('follows', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='follow_ups', to='tickets.ticket')),
                ('product', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='tickets', to='support.product')),
                ('requester', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='tickets', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'indexes': [models.Index(fields=['status', 'updated_at'], name='ticket_by_status'), models.Index(condition=models.Q(models.Q(('handler', 'human'), ('status', 'open')), models.Q(('handler', 'ai'), ('status__in', ['open', 'waiting']), ('awaits_approval', True)), _connector='OR'), fields=['-priority', 'id'], name='queue_needs_person'), models.Index(condition=models.Q(('handler', 'ai'), ('status__in', ['open', 'waiting']), ('awaits_approval', True)), fields=['-priority', 'id'], name='queue_approvals'), models.Index(condition=models.Q(('assignee', None), ('handler', 'human'), ('status__in', ['open', 'waiting'])), fields=['-priority', 'id'], name='queue_unassigned'), models.Index(condition=models.Q(('handler', 'ai'), ('status__in', ['open', 'waiting'])), fields=['-priority', 'id'], name='queue_ai'), models.Index(condition=models.Q(('awaits_approval', False), ('status', 'waiting')), fields=['-priority', 'id'], name='queue_waiting'), models.Index(condition=models.Q(('status__in', ['open', 'waiting'])), fields=['assignee', '-priority', 'id'], name='queue_mine'), models.Index(condition=models.Q(('status__in', ['open', 'waiting']), models.Q(('public_title', ''), _negated=True)), fields=['product'], name='known_issues')],
                'constraints': [models.CheckConstraint(condition=models.Q(models.Q(('resolved_by', ''), ('status__in', ['open', 'waiting'])), models.Q(('status', 'resolved'), models.Q(('resolved_by', ''), _negated=True)), ('status', 'closed'), _connector='OR'), name='ticket_resolved_by_matches_status')],
            },
        ),
        migrations.CreateModel(
            name='Mailbox',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('address', models.EmailField(help_text='Customers write to it, and replies come from it.', max_length=254, unique=True)),
                ('sender_name', models.CharField(blank=True, help_text='Such as “Sync Support”.', max_length=100, validators=[django.core.validators.RegexValidator('[\\x00-\\x1f\\x7f\\x85\\u2028\\u2029]', 'Keep this to one line.', inverse_match=True)])),
                ('enabled', models.BooleanField(default=True, help_text='Untick to pause. Nothing is missed.', verbose_name='fetch mail')),
                ('host', models.CharField(blank=True, help_text='Leave it empty if your mail server pipes each mail to ingest_mail.', max_length=253, validators=[django.core.validators.RegexValidator('[\\x00-\\x1f\\x7f\\x85\\u2028\\u2029]', 'Keep this to one line.', inverse_match=True)], verbose_name='IMAP server')),
                ('port', models.PositiveIntegerField(default=993, validators=[django.core.validators.MaxValueValidator(65535)])),
                ('security', models.CharField(choices=[('tls', 'TLS'), ('starttls', 'STARTTLS'), ('none', 'None: for a server on this machine')], default='tls', max_length=10)),
                ('username', models.CharField(blank=True, help_text='If it is not the address.', max_length=254, validators=[django.core.validators.RegexValidator('[\\x00-\\x1f\\x7f\\x85\\u2028\\u2029]', 'Keep this to one line.', inverse_match=True)])),
                ('credential', models.CharField(blank=True, help_text='The environment variable that holds the password, such as MAIL_SECRET_SYNC.', max_length=100, validators=[django.core.validators.RegexValidator('\\AMAIL_SECRET_[A-Za-z0-9_]+\\Z', 'A credential is the name of an environment variable that starts with MAIL_SECRET_.')])),
                ('folder', models.CharField(default='INBOX', max_length=200, validators=[django.core.validators.RegexValidator('[\\x00-\\x1f\\x7f\\x85\\u2028\\u2029]', 'Keep this to one line.', inverse_match=True)])),
                ('read_since', models.DateTimeField(default=django.utils.timezone.now, help_text='Older mail is left alone. Set it back to import some; each one is then answered.', verbose_name='take mail received since')),
                ('product', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='mailbox', to='support.product')),
            ],
            options={
                'verbose_name_plural': 'mailboxes',
            },
        ),
        migrations.CreateModel(
            name='Announcement',
            fields=[
                ('event', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='announcement', serialize=False, to='tickets.event')),
            ],
        ),
        migrations.CreateModel(
            name='Extract',
            fields=[
                ('attachment', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='tickets.attachment')),
                ('text', models.TextField(blank=True, help_text='Redacted. Of a long file, an excerpt.')),
                ('trouble', models.CharField(blank=True, help_text='Why some or all of it was not read.', max_length=200)),
            ],
        ),
        migrations.CreateModel(
            name='Erasure',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('customer_number', models.BigIntegerField(help_text='Their id, to erase them again in a restored backup.')),
                ('tickets', models.PositiveIntegerField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, verbose_name='erased at')),
                ('actor', models.ForeignKey(help_text='Empty for the command line.', null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL, verbose_name='erased by')),
            ],
        ),
        migrations.CreateModel(
            name='HistoricalMailbox',
            fields=[
                ('id', models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name='ID')),
                ('address', models.EmailField(db_index=True, help_text='Customers write to it, and replies come from it.', max_length=254)),
                ('sender_name', models.CharField(blank=True, help_text='Such as “Sync Support”.', max_length=100, validators=[django.core.validators.RegexValidator('[\\x00-\\x1f\\x7f\\x85\\u2028\\u2029]', 'Keep this to one line.', inverse_match=True)])),
                ('enabled', models.BooleanField(default=True, help_text='Untick to pause. Nothing is missed.', verbose_name='fetch mail')),
                ('host', models.CharField(blank=True, help_text='Leave it empty if your mail server pipes each mail to ingest_mail.', max_length=253, validators=[django.core.validators.RegexValidator('[\\x00-\\x1f\\x7f\\x85\\u2028\\u2029]', 'Keep this to one line.', inverse_match=True)], verbose_name='IMAP server')),
                ('port', models.PositiveIntegerField(default=993, validators=[django.core.validators.MaxValueValidator(65535)])),
                ('security', models.CharField(choices=[('tls', 'TLS'), ('starttls', 'STARTTLS'), ('none', 'None: for a server on this machine')], default='tls', max_length=10)),
                ('username', models.CharField(blank=True, help_text='If it is not the address.', max_length=254, validators=[django.core.validators.RegexValidator('[\\x00-\\x1f\\x7f\\x85\\u2028\\u2029]', 'Keep this to one line.', inverse_match=True)])),
                ('credential', models.CharField(blank=True, help_text='The environment variable that holds the password, such as MAIL_SECRET_SYNC.', max_length=100, validators=[django.core.validators.RegexValidator('\\AMAIL_SECRET_[A-Za-z0-9_]+\\Z', 'A credential is the name of an environment variable that starts with MAIL_SECRET_.')])),
                ('folder', models.CharField(default='INBOX', max_length=200, validators=[django.core.validators.RegexValidator('[\\x00-\\x1f\\x7f\\x85\\u2028\\u2029]', 'Keep this to one line.', inverse_match=True)])),
                ('read_since', models.DateTimeField(default=django.utils.timezone.now, help_text='Older mail is left alone. Set it back to import some; each one is then answered.', verbose_name='take mail received since')),
                ('history_id', models.AutoField(primary_key=True, serialize=False)),
                ('history_date', models.DateTimeField(db_index=True)),
                ('history_change_reason', models.CharField(max_length=100, null=True)),
                ('history_type', models.CharField(choices=[('+', 'Created'), ('~', 'Changed'), ('-', 'Deleted')], max_length=1)),
                ('history_user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('product', models.ForeignKey(blank=True, db_constraint=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='support.product')),
            ],
            options={
                'verbose_name': 'historical mailbox',
                'verbose_name_plural': 'historical mailboxes',
                'ordering': ('-history_date', '-history_id'),
                'get_latest_by': ('history_date', 'history_id'),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name='HistoricalSavedReply',
            fields=[
                ('id', models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name='ID')),
                ('title', models.CharField(help_text='Only staff see it.', max_length=100)),
                ('body', models.TextField(max_length=100000)),
                ('history_id', models.AutoField(primary_key=True, serialize=False)),
                ('history_date', models.DateTimeField(db_index=True)),
                ('history_change_reason', models.CharField(max_length=100, null=True)),
                ('history_type', models.CharField(choices=[('+', 'Created'), ('~', 'Changed'), ('-', 'Deleted')], max_length=1)),
                ('history_user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('product', models.ForeignKey(blank=True, db_constraint=False, help_text='Leave it empty to offer the reply on every ticket.', null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='support.product')),
            ],
            options={
                'verbose_name': 'historical saved reply',
                'verbose_name_plural': 'historical saved replies',
                'ordering': ('-history_date', '-history_id'),
                'get_latest_by': ('history_date', 'history_id'),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name='Rating',
            fields=[
                ('ticket', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='rating', serialize=False, to='tickets.ticket')),
                ('score', models.CharField(choices=[('good', 'Good'), ('bad', 'Bad')], max_length=10)),
                ('comment', models.TextField(blank=True)),
                ('rated_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='RatingRequest',
            fields=[
                ('ticket', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='rating_request', serialize=False, to='tickets.ticket')),
            ],
        ),
        migrations.CreateModel(
            name='Follower',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('news', models.CharField(blank=True, choices=[('resolved', 'Resolved'), ('closed', 'Closed'), ('withdrawn', 'Withdrawn')], max_length=10)),
                ('title', models.CharField(blank=True, help_text='The public title when the issue ended.', max_length=200)),
                ('is_due', models.BooleanField(default=False, help_text='There is news, and it is not yet in the outbox.')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('customer', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('issue', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='followers', to='tickets.ticket')),
                ('ticket', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='tickets.ticket')),
            ],
            options={
                'indexes': [models.Index(condition=models.Q(('is_due', True)), fields=['id'], name='follower_due')],
                'constraints': [models.UniqueConstraint(condition=models.Q(('news', ''), ('ticket', None)), fields=('issue', 'customer'), name='follows_once')],
            },
        ),
        migrations.AddField(
            model_name='event',
            name='ticket',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='events', to='tickets.ticket'),
        ),
        migrations.CreateModel(
            name='Poll',
            fields=[
                ('mailbox', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='poll', serialize=False, to='tickets.mailbox')),
                ('due_at', models.DateTimeField(default=django.utils.timezone.now, help_text='While it is leased, when the lease ends.')),
                ('lease', models.UUIDField(null=True)),
                ('numbering', models.TextField(blank=True, help_text='The folder and UIDVALIDITY that last_uid counts in.')),
                ('last_uid', models.PositiveBigIntegerField(default=0)),
                ('caught_up_at', models.DateTimeField(null=True)),
                ('error', models.CharField(blank=True, max_length=300)),
            ],
        ),
        migrations.CreateModel(
            name='Message',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('author_role', models.CharField(choices=[('customer', 'Customer'), ('staff', 'Staff'), ('ai', 'AI'), ('system', 'System')], max_length=10)),
                ('body', models.TextField()),
                ('html', tickets.models.rendering.RenderedBody(default='', editable=False)),
                ('quoted', models.TextField(blank=True, help_text='The earlier mail that a mailed message ended with.')),
                ('internal', models.BooleanField(default=False)),
                ('offers_solution', models.BooleanField(default=False)),
                ('citations', models.JSONField(blank=True, default=list, help_text='Each with key, title and quote.')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('author', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('ticket', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='messages', to='tickets.ticket')),
            ],
            options={
                'ordering': ['id'],
                'constraints': [models.CheckConstraint(condition=models.Q(('author_role', 'customer'), ('internal', True), _negated=True), name='customers_write_no_notes')],
            },
        ),
        migrations.CreateModel(
            name='IncomingMail',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('fingerprint', models.CharField(help_text='The same for each copy of a mail.', max_length=64, unique=True)),
                ('raw', models.FileField(upload_to=tickets.models.inbox.stored_name)),
                ('is_whole', models.BooleanField(default=True, help_text='Of a mail over the limit, only the headers.')),
                ('sender', models.CharField(blank=True, db_index=True, max_length=254)),
                ('also_to', models.CharField(blank=True, help_text='Its other recipients.', max_length=300)),
                ('subject', models.CharField(blank=True, max_length=200)),
                ('header_id', models.CharField(blank=True, db_index=True, max_length=255, verbose_name='Message-ID')),
                ('likeness', models.CharField(blank=True, db_index=True, help_text='The same for mails that say the same.', max_length=64)),
                ('received_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('state', models.CharField(choices=[('held', 'Held'), ('taken', 'Taken in'), ('automatic', 'Automatic'), ('bounce', 'Bounce'), ('dismissed', 'Dismissed')], default='held', max_length=10)),
                ('cause', models.CharField(blank=True, max_length=300)),
                ('bounced_address', models.CharField(blank=True, db_index=True, max_length=254)),
                ('decided_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('product', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='support.product')),
                ('ticket', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='tickets.ticket')),
                ('message', models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='source', to='tickets.message')),
            ],
            options={
                'verbose_name_plural': 'incoming mail',
                'indexes': [models.Index(fields=['state', '-id'], name='incoming_mail_by_state')],
            },
        ),
        migrations.AddField(
            model_name='attachment',
            name='message',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='attachments', to='tickets.message'),
        ),
        migrations.CreateModel(
            name='OutgoingMail',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('subject', models.CharField(blank=True, max_length=300)),
                ('body', models.TextField(blank=True)),
                ('state', models.CharField(choices=[('pending', 'Pending'), ('sending', 'Sending'), ('sent', 'Sent'), ('failed', 'Failed'), ('unknown', 'Perhaps sent')], default='pending', max_length=10)),
                ('attempts', models.PositiveSmallIntegerField(default=0)),
                ('due_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('error', models.CharField(blank=True, max_length=300)),
                ('follower', models.OneToOneField(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='mail', to='tickets.follower')),
                ('message', models.OneToOneField(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='mail', to='tickets.message')),
                ('recipient', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name_plural': 'outgoing mail',
                'indexes': [models.Index(fields=['state', 'due_at'], name='mail_due')],
                'constraints': [models.CheckConstraint(condition=models.Q(models.Q(('follower', None), ('message', None)), models.Q(('body', ''), ('message', None)), models.Q(('body', ''), ('follower', None)), _connector='OR'), name='mail_has_one_source')],
            },
        ),
        migrations.CreateModel(
            name='SavedReply',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('title', models.CharField(help_text='Only staff see it.', max_length=100)),
                ('body', models.TextField(max_length=100000)),
                ('product', models.ForeignKey(blank=True, help_text='Leave it empty to offer the reply on every ticket.', null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='support.product')),
            ],
            options={
                'verbose_name_plural': 'saved replies',
                'ordering': ['title', 'id'],
            },
        ),
        migrations.CreateModel(
            name='SearchEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('internal', models.BooleanField(default=False)),
                ('terms', tickets.models.search.TermsField()),
                ('message', models.OneToOneField(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='tickets.message')),
                ('ticket', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='tickets.ticket')),
            ],
            options={
                'verbose_name_plural': 'search entries',
            },
        ),
        migrations.CreateModel(
            name='Subscription',
            fields=[
                ('user', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to=settings.AUTH_USER_MODEL)),
                ('handoffs', models.BooleanField(default=True, verbose_name='A ticket needs a person')),
                ('assignments', models.BooleanField(default=True, verbose_name='A colleague assigns me a ticket')),
                ('approvals', models.BooleanField(default=True, verbose_name='The AI asks for approval')),
                ('mailed_at', models.DateTimeField(null=True)),
                ('unsent', models.ManyToManyField(related_name='+', to='tickets.event')),
            ],
        ),
        migrations.CreateModel(
            name='Tag',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=40)),
                ('ticket', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tags', to='tickets.ticket')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('name', 'ticket'), name='tag_once_on_a_ticket')],
            },
        ),
        migrations.CreateModel(
            name='Viewer',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('is_writing', models.BooleanField()),
                ('seen_at', models.DateTimeField()),
                ('ticket', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='viewers', to='tickets.ticket')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('ticket', 'user'), name='viewer_once_on_a_ticket')],
            },
        ),
        migrations.CreateModel(
            name='IdempotencyKey',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=255)),
                ('request_digest', models.CharField(max_length=64)),
                ('created_id', models.BigIntegerField(null=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('user', 'key'), name='idempotency_key_unique_for_user')],
            },
        ),
        migrations.CreateModel(
            name='IssueOffer',
            fields=[
                ('ticket', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='offer', serialize=False, to='tickets.ticket')),
                ('issue', models.ForeignKey(help_text='Empty until it is matched.', null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='tickets.ticket')),
            ],
        ),
        migrations.AddIndex(
            model_name='event',
            index=models.Index(fields=['ticket', 'id'], name='event_timeline'),
        ),
    ]
